import { Failure } from '../model/errors.ts';
import { isRecord } from '../model/object.ts';

/** The API server's answer was an error, as an HTTP status or as an ERROR event in a watch. */
export class ApiError extends Failure {
  constructor(
    readonly code: number,
    message: string,
    readonly retryAfterMs = 0,
    /** The answer was 429 or a 5xx, with a Retry-After header. */
    readonly asksForRetry = false,
  ) {
    super(message);
  }

  static from(code: number, status: unknown, retryAfter?: string): ApiError {
    const { message, details } = isRecord(status) ? status : {};
    const seconds = Number(retryAfter ?? (isRecord(details) ? details.retryAfterSeconds : 0));
    const waitMs = Number.isNaN(seconds) ? Date.parse(retryAfter ?? '') - Date.now() : seconds * 1000;
    const text = typeof message === 'string' ? message : `the API server answered ${code}`;
    return new ApiError(
      code,
      code === 401 ? `the cluster does not accept the credentials: ${text}` : text,
      Math.min(waitMs || 0, 300_000),
      retryAfter !== undefined && (code === 429 || code >= 500),
    );
  }

  /** Whether RBAC refused the request, as opposed to an admission plugin or the escalation check. */
  get lacksPermission(): boolean {
    return this.code === 403 && /cannot \w+ resource|can't delete/.test(this.message);
  }
}

/** Kinship did not send a patch, because it could change more than metadata. Callers treat it as the server's refusal. */
export class LossyWrite extends ApiError {
  constructor(message: string) {
    super(422, message);
  }
}

/** The API server gave no usable answer. */
export class Unreachable extends Failure {}

export function hasCode(error: unknown, ...codes: number[]): error is ApiError {
  return error instanceof ApiError && codes.includes(error.code);
}

export function retryAfterMs(error: unknown): number {
  return error instanceof ApiError ? error.retryAfterMs : 0;
}
