/** The entry point of the script that Argo CD's page loads. */
export { contained } from './views/boundary.tsx';
