const again = 'Go back to the product and connect again';

const nextSteps: Record<string, string> = {
  invalid_client: 'Graft does not know this client. Remove the connector from the product and add it again.',
  invalid_redirect_uri: `The client wants to return to an address that it did not register. ${again}.`,
};

/** What a person reads when a request cannot go on, and cannot be sent back to its client either. */
export const problemText = (code: string, cause = code): string =>
  `Graft cannot connect this client: ${cause}.\n\n${nextSteps[code] ?? `${again}, and finish in the browser that it opens.`}\n`;
