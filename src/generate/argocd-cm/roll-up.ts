/** The check that reads the verdict which the controller writes on a parent. */
import { HEALTH, HEALTH_GENERATION, HEALTH_MESSAGE, HEALTH_SOURCE } from '../../model/keys.ts';
import { LUA_METADATA, luaAny, luaString } from './lua.ts';

export interface RollUpCheck {
  /** Lua conditions for objects that are sure to get a verdict, and so wait for one. */
  readonly awaited: readonly string[];
  /** Lua conditions for objects that may get a verdict. They do not wait, as some would wait for ever. */
  readonly possible: readonly string[];
  /** A check for the object's own health. The worse of its answer and the verdict counts. */
  readonly own?: string;
}

const annotation = (key: string): string => `annotations[${luaString(key)}]`;

/** If a check returned no status, a sync wave would wait for ever, so the default is Healthy. */
const VERDICT_ONLY = 'return verdict() or { status = "Healthy", message = "Kinship does not judge this object" }';

const WORSE_OF_BOTH = `local severity = { Healthy = 1, Suspended = 2, Progressing = 3, Missing = 4, Degraded = 5, Unknown = 6 }
local own, rolledUp = ownCheck(), verdict()
if type(own) ~= "table" or not severity[own.status or ""] then own = { status = "Healthy" } end
if rolledUp and severity[rolledUp.status] > severity[own.status] then return rolledUp end
return own`;

export function rollUpCheck({ awaited, possible, own }: RollUpCheck): string {
  // The user's check comes first so that it sees none of our locals. Indenting it would change its long strings.
  const ownCheck = own === undefined ? '' : `local function ownCheck()\n${own.trimEnd()}\nend\n\n`;
  return `${ownCheck}local function verdict()
${indented(LUA_METADATA)}
  local awaited = ${indented(luaAny(awaited)).trimStart()}
  local possible = ${indented(luaAny(possible)).trimStart()}
  if not awaited and not possible then return nil end

  -- Operators copy annotations. A verdict is this object's if its source starts with "<uid>/"; "0" sorts next after "/".
  local source, uid = ${annotation(HEALTH_SOURCE)} or "", obj.metadata.uid or ""
  local status = source >= uid .. "/" and source < uid .. "0" and ${annotation(HEALTH)}
  if status ~= "Healthy" and status ~= "Progressing" and status ~= "Degraded" then
    return awaited and { status = "Progressing", message = "Waiting for Kinship to judge the children" }
  end
  local generation = obj.metadata.generation
  if generation and tostring(generation) ~= ${annotation(HEALTH_GENERATION)} then
    return { status = "Progressing", message = "Waiting for Kinship to judge the latest change" }
  end
  return { status = status, message = ${annotation(HEALTH_MESSAGE)} or "" }
end

${own === undefined ? VERDICT_ONLY : WORSE_OF_BOTH}
`;
}

function indented(lua: string): string {
  return lua.replace(/^/gm, '  ');
}
