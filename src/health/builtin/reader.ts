/** Types and helpers for reading an object's health from its status. */
import { type FieldPath, type KubeObject, valuesAt } from '../../model/object.ts';

/** The message is empty for Healthy. It has no count, time or free text, as each new message costs a write. */
export interface Health {
  readonly status: 'Healthy' | 'Progressing' | 'Degraded';
  readonly message: string;
}

export interface HealthReader {
  /** Every field outside metadata that `read` looks at, with dots between the names. */
  readonly fields: readonly string[];
  read(object: KubeObject, longRunning: boolean): Health;
}

export const HEALTHY: Health = { status: 'Healthy', message: '' };
export const progressing = (message: string): Health => ({ status: 'Progressing', message });
export const degraded = (message: string): Health => ({ status: 'Degraded', message });

export const CONDITIONS = ['status.conditions.type', 'status.conditions.status', 'status.conditions.reason'];

export function fieldPathOf(field: string): FieldPath {
  return field.split('.');
}

export function all(value: unknown, field: string): unknown[] {
  return valuesAt(value, fieldPathOf(field));
}

export function text(value: unknown, field: string): string {
  const [found] = all(value, field);
  return typeof found === 'string' ? found : '';
}

/** The API server leaves out a count that is zero. */
export function count(value: unknown, field: string): number {
  const [found] = all(value, field);
  return typeof found === 'number' ? found : 0;
}

export interface Condition {
  readonly type: string;
  readonly status: string;
  readonly reason: string;
  readonly observedGeneration: number;
}

export function conditionsOf(object: KubeObject): Condition[] {
  return all(object, 'status.conditions').map((item) => ({
    type: text(item, 'type'),
    status: text(item, 'status'),
    reason: text(item, 'reason'),
    observedGeneration: count(item, 'observedGeneration'),
  }));
}

export function conditionOf(object: KubeObject, type: string, status?: string): Condition | undefined {
  return conditionsOf(object).find((found) => found.type === type && (status === undefined || found.status === status));
}

/** Appends a reason only if it is a single word. Some operators put a whole, changing error message there. */
export function because(summary: string, reason: string | undefined): string {
  return reason && /^[\w.-]{1,64}$/.test(reason) ? `${summary} (${reason})` : summary;
}

export const UNOBSERVED = progressing('waiting for its controller to see the latest change');
