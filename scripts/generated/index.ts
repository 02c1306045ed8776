/** Every committed file that is derived from another. `npm run generate` writes them, and a test fails when one is stale. */
import { monitoringFiles } from './chart-monitoring.ts';
import { chartFiles } from './chart.ts';
import { confinementFiles } from './confinement.ts';
import { manualFiles } from './manual.ts';
import { parentKindFiles } from './parent-kinds.ts';
import { schemaFiles } from './schema.ts';
import { versionFiles } from './version.ts';

/** Maps a path from the project's root to its content. */
export async function generatedFiles(): Promise<Record<string, string>> {
  return {
    ...versionFiles(),
    ...schemaFiles(),
    ...confinementFiles(),
    ...monitoringFiles(),
    ...(await parentKindFiles()),
    ...(await chartFiles()),
    ...(await manualFiles()),
  };
}
