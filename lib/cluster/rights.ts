// Who asks, and for what, in the terms of Kubernetes' access reviews.
export type Subject = { name: string; groups: string[]; uid?: string; extra?: Record<string, string[]> };
export type Permission = {
  verb: string;
  group: string;
  resource: string;
  subresource?: string;
  namespace?: string;
  name?: string;
};
