import type { NextAction, StayReason } from '../../proto/syncs.ts';
import { counted } from '../../proto/words.ts';
import { actionUrl } from '../actions/views.ts';
import type { Copy, Stop, Sync } from './entities.ts';
import { copyUrl } from './views.ts';

export interface Standing {
  copy: Copy;
  latest: Sync | null;
  /** The sync whose pull request or branch waits for the person. */
  delivered: Sync | null;
  open: Pick<Stop, 'id' | 'type' | 'kind'>[];
}

const AGAIN = 'then call sync_now';

/** For each reason to stay, what gets the copy going again when no conflict or question is open. */
const remedies: Record<StayReason, [NextAction['action'], string]> = {
  tests_failed: ['person', `The person has to fix the tests on the copy's branch, or change their command; ${AGAIN}.`],
  tests_unavailable: ['person', `The person has to give Graft what the tests lack; ${AGAIN}.`],
  no_tests: ['person', `The person has to set a test command for the copy; ${AGAIN}.`],
  no_model: ['person', `The person has to add a model key under Settings; ${AGAIN}.`],
  model_failed: ['sync', 'Call sync_now for the model to try again.'],
  plan_spent: ['person', 'The person has to ask an admin for a larger plan, or wait for next month.'],
  denied: ['person', 'The person said no. Ask them what they want before you sync again.'],
  cancelled: ['sync', 'Call sync_now to start again.'],
  paused: ['sync', 'Call sync_now to start again.'],
  no_base: ['sync', 'Call track_change again with `base`, the upstream tag or commit that the branch started from.'],
  tag_moved: ['person', 'Only the person can accept a tag that moved. Have them check what upstream did.'],
  bad_settings: ['person', `The person has to correct the copy's settings; ${AGAIN}.`],
  no_access: ['person', `The person has to give Graft access to the repository; ${AGAIN}.`],
  unreachable: ['sync', 'Call sync_now once the host answers again.'],
  failed: ['sync', 'Call sync_now to try again.'],
};

/** The one thing to do next. */
export function nextActionFor({ copy, latest, delivered, open }: Standing): NextAction {
  const url = copyUrl(copy.id);
  const conflicts = open.filter(({ type }) => type === 'conflict');
  const question = open.find(({ type }) => type === 'question');

  if (copy.paused) return { action: 'person', text: 'The copy is paused. Only the person can resume it.', url };
  if (!latest) return { action: 'sync', text: 'Call sync_now.' };
  if (latest.state === 'running') return { action: 'wait', text: 'Call status with waitSeconds until it ends.' };
  if (latest.actionId) {
    return {
      action: 'person',
      text: 'Give the person the url; only they can answer.',
      url: actionUrl(latest.actionId),
    };
  }
  if (conflicts[0]) {
    const what =
      conflicts[0].kind === 'tests'
        ? `Fix the change at fault in one of its ${counted(conflicts.length, 'file')}`
        : `Resolve ${counted(conflicts.filter(({ kind }) => kind !== 'tests').length, 'conflict')}`;
    return {
      action: 'resolve',
      text: `${what}: call get_conflict with id ${conflicts[0].id}, then submit_resolution.`,
    };
  }
  if (question) {
    const text = `Call get_conflict with id ${question.id}, put the question to the person, then call answer_question.`;
    return { action: 'ask', text };
  }
  if (latest.reason) {
    const [action, text] = remedies[latest.reason === 'no_base' && copy.base ? 'bad_settings' : latest.reason];
    return { action, text, url };
  }
  if (delivered?.pullRequest) {
    return {
      action: 'review',
      text: 'Have the person review and merge the pull request.',
      url: delivered.pullRequest.url,
    };
  }
  if (delivered) {
    return { action: 'review', text: `Have the person review ${delivered.branch} and merge it into ${copy.branch}.` };
  }
  if (latest.delivery === 'closed') {
    return { action: 'sync', text: 'Its pull request was closed. If the person wants another, call sync_now.' };
  }
  return { action: 'none', text: 'Nothing to do. Graft watches for the next release.' };
}
