import { STATUS_CODES } from "node:http";

/** An error reply of the Kubernetes API. The embedded API throws it, and the demo's client rejects with it. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly reason = STATUS_CODES[status]?.replaceAll(" ", ""),
    readonly details?: object,
  ) {
    super(message);
  }

  toStatus() {
    const { status: code, message, reason, details } = this;
    return { kind: "Status", apiVersion: "v1", metadata: {}, status: "Failure", message, reason, details, code };
  }
}

/** A `catch` handler that swallows errors with these HTTP statuses, and rethrows any other. */
export function ignoring(...statuses: number[]) {
  return (error: unknown): undefined => {
    if (!(error instanceof ApiError && statuses.includes(error.status))) throw error;
  };
}
