/** Installs what a test file's folder implies, before any of its time-outs counts. */
import { expect } from '@jest/globals';
import { relative, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { CLUSTER_PROGRAMS, installPrograms } from './programs.ts';

const [folder] = relative(fileURLToPath(new URL('..', import.meta.url)), expect.getState().testPath ?? '').split(sep);

if (folder === 'cluster' || folder === 'argocd') await installPrograms(...CLUSTER_PROGRAMS);
if (folder === 'argocd') await installPrograms('redis-server', 'argocd-3.4.3', 'argocd-2.12.3');
