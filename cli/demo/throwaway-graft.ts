import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { Refusal } from '../../proto/errors.ts';
import { Child } from '../serve/child.ts';
import { untilHealthy } from '../serve/health.ts';
import { loopback } from '../serve/ports.ts';

/** `graft serve` on a folder of its own, with none of the operator's settings. */
export class ThrowawayGraft {
  readonly url: string;
  readonly account = { email: 'you@example.com', password: `demo-${randomBytes(5).toString('hex')}` };
  private readonly port: number;
  private readonly child: Child;

  constructor(folder: string, port: number, allowedHosts: string[]) {
    this.port = port;
    this.url = `http://localhost:${port}`;
    const env = {
      PATH: process.env.PATH,
      HOME: process.env.HOME,
      TMPDIR: process.env.TMPDIR,
      GRAFT_PORT: String(port),
      GRAFT_DATA_DIR: join(folder, 'data'),
      GRAFT_ADMIN_EMAIL: this.account.email,
      GRAFT_ADMIN_PASSWORD: this.account.password,
      GRAFT_ALLOW_HOSTS: allowedHosts.join(),
    };
    const command = [process.execPath, join(import.meta.dirname, '../main.js'), 'serve'];
    this.child = new Child({ name: 'serve', command, env, stopSignal: 'SIGTERM', log: join(folder, 'graft.log') });
  }

  /** Starts it, and rejects if it ever stops by itself. */
  run(): Promise<never> {
    return new Promise((_, reject) => {
      this.child.once('died', () => reject(new Refusal('unavailable', `Graft stopped:\n${this.child.lastWords()}`)));
      this.child.keepRunning().catch(reject);
    });
  }

  ready(): Promise<void> {
    return untilHealthy({ host: loopback, port: this.port });
  }

  stop(): Promise<void> {
    return this.child.stop();
  }
}
