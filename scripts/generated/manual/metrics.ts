/** The table of metrics, from the registry. It leaves out those that Node.js adds. */
import { Metrics } from '../../../src/telemetry/metrics.ts';
import { markdownTable, withCode } from './table.ts';

export function metricsTable(): string {
  const rows = new Metrics().registry
    .getMetricsAsArray()
    .filter(({ name }) => !/^(process|nodejs)_/.test(name))
    .map((metric) => {
      const { name, type, help, labelNames = [] } = metric as typeof metric & { labelNames?: string[] };
      return [`\`${name}\``, String(type), labelNames.join(', '), withCode(help)];
    });
  return markdownTable(['Metric', 'Type', 'Labels', 'Meaning'], rows);
}
