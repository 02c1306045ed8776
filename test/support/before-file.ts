/** Runs before each test file, and so before any of its time-outs counts. */
import { expect } from '@jest/globals';
import { CLUSTER_PROGRAMS, installPrograms } from './programs.ts';
import { noteAssertion } from './wait.ts';

// Jest has no hook for assertions, but it counts them.
let assertionCalls = 0;
Object.defineProperty(expect.getState(), 'assertionCalls', {
  get: () => assertionCalls,
  set(count: number) {
    if (count > assertionCalls) noteAssertion();
    assertionCalls = count;
  },
});

const [, starts] = /\.(cluster|argocd)\.test\.ts$/.exec(expect.getState().testPath ?? '') ?? [];

if (starts) await installPrograms(...CLUSTER_PROGRAMS);
if (starts === 'argocd') await installPrograms('redis-server', 'argocd-3.4.3', 'argocd-2.12.3');
