import { Injectable } from '@nestjs/common';

/** What the hourly sweep does. Each module adds the clearing of its own old rows. */
@Injectable()
export class Sweeps {
  private readonly sweeps = new Map<string, () => Promise<unknown>>();

  add(name: string, sweep: () => Promise<unknown>): void {
    this.sweeps.set(name, sweep);
  }

  names(): string[] {
    return [...this.sweeps.keys()];
  }

  async run(name: string): Promise<void> {
    await this.sweeps.get(name)?.();
  }
}
