/** What counts for how much in a ranking. tests/bench/search.ts measures a change. */
export const weights = {
  /** Where in an operation a word is found. The best place counts whole, and the others by `furtherPlaces`. */
  places: {
    resource: 1,
    path: 0.85,
    title: 0.9,
    operationId: 0.7,
    tag: 0.5,
    description: 0.45,
    field: 0.4,
    value: 0.5,
    fieldDescription: 0.25,
    reply: 0.25,
  },
  furtherPlaces: 0.1,
  verbAsValue: 1,
  /** The part that a word plays in the goal. */
  roles: { verb: 1, object: 0.85, context: 0.7, hint: 0.35 },
  /** Words other than the goal's own. The best counts whole, and the others by `furtherReadings`. */
  readings: { related: 0.75, relatedToResource: 0.5, kin: 0.6, relatedTwice: 0.25 },
  furtherReadings: 0.15,
  family: 0.3,
  /** A word that every operation has counts `commonWord`; a rarer one adds `rarity` times its log rarity. */
  commonWord: 1.5,
  rarity: 0.5,
  /** Signs in an operation's shape; see rank.ts. */
  signs: {
    effect: 3.6,
    number: 0.6,
    head: 1,
    looseHead: 0.4,
    resourceSaid: 1.2,
    objectSaid: 1,
    ownerUnsaid: 0.38,
    verbUnsaid: 0.7,
    reach: 0.3,
    remakesExisting: 2,
    deprecated: 1,
  },
  /** Taken off a candidate for each one before it on the same resource, so that the ten hold more than one guess. */
  repeat: 0.3,
  /** A tool is offered when its words count for this share of the best tool's. */
  leastForTool: 0.3,
};
