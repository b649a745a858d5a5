import { randomBytes } from 'node:crypto';
import { newPerson } from '../../support/callers.ts';
import { CAP_REASON, plainFork } from '../../support/forks.ts';

const unique = () => `x${randomBytes(5).toString('hex')}`;

/**
 * For each call that changes something, what makes it ready, untimed. Each gives the call's input, with `as` when
 * someone other than the owner makes it.
 */
export function changes({ graft, owner, host }) {
  const { person, agent, vendor, ids } = owner;
  const { connectionId, toolId, agentId } = ids;
  const tool = { vendor: 'notes', name: 'list_notes' };
  const connection = () => ({ vendor: unique(), baseUrl: vendor.url, scheme: 'none' });
  const gitHost = () => ({ forge: 'plain', baseUrl: `${vendor.url}/${unique()}` });
  const made = async (route, body) => ({ id: (await person.call(route, body)).id });
  const unclearJob = async () => ({
    jobId: (await agent.call('acquire', { connectionId, goal: `order a ${unique()}` })).jobId,
  });
  const asPerson = (input) => async () => {
    const as = await newPerson(graft);
    return { as, ...(await input(as)) };
  };

  function conflictingFork() {
    const fork = plainFork(host);
    fork.change(CAP_REASON, { 'retry.js': 'exports.cap = 30;\n' });
    fork.push();
    fork.release('v2.0.0', { 'retry.js': 'exports.cap = 120;\n' });
    return { repo: fork.repo };
  }
  async function stuckCopy() {
    const { copyId, syncId } = await agent.call('track_change', conflictingFork());
    await owner.settled(copyId);
    return { copyId, syncId, conflictId: (await owner.conflicts(copyId))[0].id };
  }
  async function question() {
    const fork = plainFork(host, { 'logo.png': Buffer.of(0, 1) });
    fork.change('Use our logo', { 'logo.png': Buffer.of(0, 2) });
    fork.push();
    fork.release('v2.0.0', { 'logo.png': Buffer.of(0, 3) });
    const { copyId } = await agent.call('track_change', { repo: fork.repo });
    await owner.settled(copyId);
    return { id: (await agent.call('list_pending_conflicts', { copyId })).questions[0].id, option: 'ours' };
  }
  async function allowedWrite() {
    const writer = await person.newAgent({ scope: [connectionId] });
    const asked = await writer.rest.call('POST /tools/notes/create_note/run', { input: { title: unique() } });
    await person.answer(asked.actionId);
    return { id: (await person.call(`GET /agents/${writer.id}/approvals`)).items[0].id };
  }

  return {
    sign_up: () => ({ name: 'Bench', email: `${unique()}@example.com`, password: unique() }),
    sign_in: asPerson(({ email, password }) => ({ email, password })),
    sign_out: asPerson(() => ({})),
    change_password: asPerson(({ password }) => ({ current: password, password: unique() })),
    end_session: asPerson(async ({ call }) => ({ id: (await call('GET /sessions')).items[0].id })),
    update_person: () => ({ id: person.id, disabled: false }),
    update_settings: () => ({ signUpOpen: true }),
    allow_host: () => ({ host: new URL(vendor.url).host }),
    set_plan: () => ({ id: person.id, monthlySyncs: 100_000 }),
    remove_model: () => ({}),
    set_webhook: asPerson(() => ({ url: `${vendor.url}/mirror`, format: 'json' })),
    remove_webhook: () => ({}),
    create_agent: () => ({ name: 'Bench' }),
    connect_claude_code: () => ({}),
    update_agent: () => ({ id: agentId, name: unique() }),
    revoke_agent: () => made('POST /agents', { name: 'Bench' }),
    create_connection: connection,
    update_connection: () => ({ id: connectionId, secret: unique() }),
    test_connection: () => ({ id: connectionId }),
    read_spec: () => made('POST /connections', connection()),
    reclassify_operation: () => ({ id: connectionId, operation: 'GET /labels', effect: 'read' }),
    remove_connection: () => made('POST /connections', connection()),
    request_connection: connection,
    request_credential: () => ({ connectionId }),
    answer_action: async () => ({
      id: (await agent.call('request_connection', connection())).actionId,
      choice: 'deny',
    }),
    withdraw_approval: allowedWrite,
    acquire: () => ({ connectionId, goal: 'labels', operation: 'listLabels', rebuild: true }),
    acquire_continue: async () => ({ ...(await unclearJob()), operation: 'listLabels' }),
    cancel_job: unclearJob,
    add_tool: () => ({ connectionId, operation: 'GET /mirror' }),
    run_tool: () => tool,
    promote: () => agent.call('demote', tool).then(() => tool),
    demote: () => agent.call('promote', tool).then(() => tool),
    set_promoted: () => ({ id: agentId, toolId, promoted: true }),
    update_tool: () => ({ id: toolId, retired: false }),
    create_git_host: gitHost,
    remove_git_host: () => made('POST /git-hosts', gitHost()),
    track_change: conflictingFork,
    create_copy: conflictingFork,
    update_copy: () => ({ id: ids.copyId, paused: false }),
    create_copy_webhook: () => ({ id: ids.copyId }),
    remove_copy: async () => ({ id: (await stuckCopy()).copyId }),
    sync_now: () => ({ copyId: ids.copyId }),
    cancel_sync: async () => ({ id: (await stuckCopy()).syncId }),
    submit_resolution: async () => ({ id: (await stuckCopy()).conflictId, content: 'exports.cap = 30;\n' }),
    answer_question: question,
    drop_change: async () => ({ id: (await stuckCopy()).conflictId }),
  };
}
