import type { Capability, Permission } from '../../proto/capability.ts';
import { Refusal } from '../../proto/errors.ts';
import type { Actor } from './actor.ts';

export function permits(held: readonly Permission[], { access: { agent = [] } }: Capability): boolean {
  return typeof agent === 'string' ? held.includes(agent) : agent.some((needed) => held.includes(needed));
}

/** Refuses a caller whom the capability's rule does not admit. */
export function admit(actor: Actor, capability: Capability): void {
  const { name, access } = capability;
  if (actor.kind === 'agent') {
    if (!access.agent) throw new Refusal('forbidden', `No token can ${name.replaceAll('_', ' ')}. Use the console.`);
    if (permits(actor.permissions, capability)) return;
    const needed = [access.agent].flat().join(' or ');
    throw new Refusal(
      'missing_permission',
      `${name} needs the ${needed} permission. The person can give it under Agents.`,
    );
  }
  if (!access.person) {
    throw new Refusal(
      'unauthenticated',
      `${name} is an agent's call. Send its token as "Authorization: Bearer graft_…".`,
    );
  }
  if (access.person === 'visitor') return;
  if (actor.kind === 'visitor') throw new Refusal('unauthenticated', 'Sign in first.');
  if (access.person === 'admin' && !actor.admin)
    throw new Refusal('forbidden', 'Only an admin can do this. Ask yours.');
}
