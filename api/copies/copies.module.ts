import { Module } from '@nestjs/common';
import { ActionsModule } from '../actions/actions.module.ts';
import { PersonsModule } from '../persons/persons.module.ts';
import { UsageModule } from '../usage/usage.module.ts';
import { Allowance } from './allowance.ts';
import { Answers } from './answers.ts';
import { Caches } from './caches.ts';
import { Copies } from './copies.ts';
import { Gate } from './gate.ts';
import { GitHosts } from './git-hosts.ts';
import { GithubAccounts } from './github-app/accounts.ts';
import { GithubAppEvents } from './github-app/events.ts';
import { GithubAppSetup } from './github-app/setup.ts';
import { GithubAppTokens } from './github-app/tokens.ts';
import { Remotes } from './remotes.ts';
import { Standings } from './standings.ts';
import { Stops } from './stops.ts';
import { SyncActions } from './sync-actions.ts';
import { Syncs } from './syncs.ts';
import { Tracking } from './tracking.ts';
import { Watching } from './watching.ts';

const shared = [Allowance, Caches, Gate, GithubAppEvents, Remotes, Standings, Stops, SyncActions, Syncs, Watching];

@Module({
  imports: [PersonsModule, UsageModule, ActionsModule],
  providers: [...shared, Answers, Copies, GitHosts, GithubAccounts, GithubAppSetup, GithubAppTokens, Tracking],
  exports: shared,
})
export class CopiesModule {}
