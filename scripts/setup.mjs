// Makes a fresh clone ready for the demo, the tests or the benchmarks. It does nothing when all is up to date.
import { ensureBuilt, ensureDependencies, ensureNodeVersion } from './ensure.mjs';

try {
  ensureNodeVersion();
  ensureDependencies();
  ensureBuilt();
} catch (error) {
  console.error(error.message);
  process.exit(1);
}
