import { ensureBuilt } from '../../scripts/ensure.mjs';

export default ensureBuilt;
