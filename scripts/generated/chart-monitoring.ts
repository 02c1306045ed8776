/** The alerts and the dashboard, in the forms that Kustomize and the chart need. */
import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { dashboard } from './chart-dashboard.ts';
import { generatedYaml } from './chart-yaml.ts';

const ALERTS = 'manifests/monitoring/alerts.yaml';

export function monitoringFiles(): Record<string, string> {
  const spec: unknown = parse(readFileSync(ALERTS, 'utf8'));
  const json = `${JSON.stringify(dashboard(), null, 2)}\n`;
  return {
    'manifests/monitoring/dashboard.json': json,
    'manifests/monitoring/prometheus-rule.yaml': generatedYaml(ALERTS, {
      apiVersion: 'monitoring.coreos.com/v1',
      kind: 'PrometheusRule',
      metadata: { name: 'kinship', namespace: 'kinship-system' },
      spec,
    }),
    'manifests/chart/files/dashboard.json': json,
    'manifests/chart/files/alerts.yaml': generatedYaml(ALERTS, spec),
  };
}
