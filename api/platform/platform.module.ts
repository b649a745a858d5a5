import { Global, Module } from '@nestjs/common';
import { DiscoveryModule } from '@nestjs/core';
import { Capabilities } from './capabilities.ts';

@Global()
@Module({ imports: [DiscoveryModule], providers: [Capabilities], exports: [Capabilities] })
export class PlatformModule {}
