import { Injectable, type OnModuleInit } from '@nestjs/common';
import { DiscoveryService } from '@nestjs/core';
import type { Capability, Input, Output } from '../../proto/capability.ts';
import { admit } from './access.ts';
import type { Actor, Admitted } from './actor.ts';
import { parseInput } from './input.ts';

type Method<C extends Capability> = (actor: Admitted<C['access']>, input: Input<C>) => Promise<Output<C>>;
type AnyMethod = (actor: Actor, input: unknown) => Promise<unknown>;

const marked = new Map<unknown, { capability: Capability; method: AnyMethod }[]>();

/** Marks the service method behind a capability. The compiler holds it to the capability's callers, input and output. */
export function Serves<C extends Capability>(capability: C) {
  return <M extends Method<C>>(prototype: object, _key: string, { value }: TypedPropertyDescriptor<M>): void => {
    const service = prototype.constructor;
    marked.set(service, [...(marked.get(service) ?? []), { capability, method: value as unknown as AnyMethod }]);
  };
}

/** Every capability of the running modules. The doors list and call them through here alone. */
@Injectable()
export class Capabilities implements OnModuleInit {
  private readonly served = new Map<string, { capability: Capability; method: AnyMethod }>();

  constructor(private readonly discovery: DiscoveryService) {}

  onModuleInit(): void {
    for (const { metatype, instance } of this.discovery.getProviders()) {
      for (const { capability, method } of marked.get(metatype) ?? []) {
        if (this.served.has(capability.name)) throw new Error(`${capability.name} is served twice`);
        this.served.set(capability.name, { capability, method: method.bind(instance) });
      }
    }
  }

  all(): Capability[] {
    return [...this.served.values()].map(({ capability }) => capability);
  }

  named(name: string): Capability | undefined {
    return this.served.get(name)?.capability;
  }

  /** Checks the caller and the input, and gives the call ready to run. */
  prepare(actor: Actor, name: string, input: unknown): () => Promise<unknown> {
    const served = this.served.get(name);
    if (!served) throw new Error(`Nothing serves ${name}`);
    admit(actor, served.capability);
    const parsed = parseInput(served.capability.input, input);
    return () => served.method(actor, parsed);
  }
}
