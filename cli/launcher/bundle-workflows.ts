// Bundles the workflows ahead of time, which spares the worker seconds at every start.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { bundleWorkflowCode } from '@temporalio/worker';
import { root } from './step.ts';

const { code } = await bundleWorkflowCode({ workflowsPath: join(root, 'workflows/index.ts') });
writeFileSync(join(root, 'dist/workflows.bundle.js'), code);
