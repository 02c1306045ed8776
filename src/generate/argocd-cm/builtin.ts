/**
 * Argo CD's health checks for built-in kinds, written in Lua. A roll-up check replaces Argo CD's own for the whole
 * kind, so it must include these. The statuses are the same as Argo CD's, but the messages differ.
 */

const PRELUDE = `local spec, status = obj.spec or {}, obj.status or {}
local function count(field) return status[field] or 0 end
local function condition(name)
  for _, found in ipairs(status.conditions or {}) do
    if found.type == name then return found end
  end
  return {}
end
local function waiting(message) return { status = "Progressing", message = message } end`;

const OBSERVED = `if count("observedGeneration") < (obj.metadata.generation or 1) then
  return waiting("Waiting for its controller to see the latest change")
end`;

/** Returns Lua that answers Progressing until the status field has reached the wanted number. */
function reaches(field: string, wanted: string, what: string): string {
  return `if count("${field}") < ${wanted} then
  return waiting(count("${field}") .. " of " .. ${wanted} .. " Pods are ${what}")
end`;
}

const REPLICAS = 'local replicas = spec.replicas or 0';
const ADDRESSED =
  'if #((status.loadBalancer or {}).ingress or {}) == 0 then return waiting("Waiting for an address") end';

const STEPS = new Map<string, readonly string[]>([
  [
    'Deployment.apps',
    [
      'if spec.paused then return { status = "Suspended", message = "Paused" } end',
      OBSERVED,
      'if condition("Progressing").reason == "ProgressDeadlineExceeded" then',
      '  return { status = "Degraded", message = "The rollout missed its progress deadline" }',
      'end',
      REPLICAS,
      reaches('updatedReplicas', 'replicas', 'updated'),
      reaches('updatedReplicas', 'count("replicas")', 'updated'),
      reaches('availableReplicas', 'count("updatedReplicas")', 'available'),
    ],
  ],
  [
    'StatefulSet.apps',
    [
      OBSERVED,
      REPLICAS,
      reaches('readyReplicas', 'replicas', 'ready'),
      'local strategy = spec.updateStrategy or {}',
      'local due = replicas - ((strategy.rollingUpdate or {}).partition or replicas)',
      reaches('updatedReplicas', 'due', 'updated'),
      'if strategy.type ~= "OnDelete" and not strategy.rollingUpdate and status.updateRevision ~= status.currentRevision then',
      '  return waiting("Waiting for the rolling update to end")',
      'end',
    ],
  ],
  [
    'DaemonSet.apps',
    [
      OBSERVED,
      'if (spec.updateStrategy or {}).type == "OnDelete" then return { status = "Healthy" } end',
      reaches('updatedNumberScheduled', 'count("desiredNumberScheduled")', 'updated'),
      reaches('numberAvailable', 'count("desiredNumberScheduled")', 'available'),
    ],
  ],
  [
    'ReplicaSet.apps',
    [
      OBSERVED,
      'local failure = condition("ReplicaFailure")',
      'if failure.status == "True" then return { status = "Degraded", message = failure.message } end',
      REPLICAS,
      reaches('availableReplicas', 'replicas', 'available'),
    ],
  ],
  [
    'Job.batch',
    [
      'local failed, suspended = condition("Failed"), condition("Suspended")',
      'if failed.type then return { status = "Degraded", message = failed.message } end',
      'if suspended.status == "True" then return { status = "Suspended", message = suspended.message } end',
      'if not condition("Complete").type and not suspended.type then return waiting("Not finished") end',
    ],
  ],
  [
    'PersistentVolumeClaim',
    [
      'if status.phase == "Lost" then return { status = "Degraded", message = "Its volume is lost" } end',
      'if status.phase ~= "Bound" then return waiting("Not bound") end',
    ],
  ],
  ['Service', ['if spec.type ~= "LoadBalancer" then return { status = "Healthy" } end', ADDRESSED]],
  ['Ingress.networking.k8s.io', [ADDRESSED]],
]);

export function builtinCheck(kindId: string): string | undefined {
  const steps = STEPS.get(kindId);
  return steps && [PRELUDE, ...steps, 'return { status = "Healthy" }\n'].join('\n');
}

/** The check for LinkagePolicy itself. */
export const POLICY_CHECK = `local status = obj.status or {}
for _, condition in ipairs(status.conditions or {}) do
  local observed = condition.observedGeneration or status.observedGeneration
  if condition.type == "Ready" and observed == obj.metadata.generation then
    local health = ({ True = "Healthy", False = "Degraded" })[condition.status]
    if condition.reason == "Waiting" or condition.reason == "Withdrawing" then health = nil end
    return { status = health or "Progressing", message = condition.message or "" }
  end
end
return { status = "Progressing", message = "Waiting for Kinship to read the policy" }
`;
