/** The lab that the demo, the tests and the benchmarks share. See CONTRIBUTING.md. */
export * from './api.ts';
export * from './argocd.ts';
export { ARGOCD_CRDS, GIT_ENV, type ArgoCdVersion } from './argocd-servers.ts';
export * from './cluster.ts';
export * from './kinship.ts';
export * from './objects.ts';
export * from './observe.ts';
export * from './ports.ts';
export * from './processes.ts';
export * from './programs.ts';
export * from './project.ts';
export * from './wait.ts';
