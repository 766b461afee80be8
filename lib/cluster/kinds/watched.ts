// The types that declare a watched kind: where it is served, and what is kept of each object.
import type { Kind, Objects } from "@/lib/model/objects/objects";
import type { JobRaw } from "./job-raw";
import type { Metadata, RabbitRaw } from "./raw";

export type Raw = RabbitRaw & JobRaw;

export type Address = {
  group: string;
  /** The path of a built-in kind's group and version. That of a custom resource is found by discovery. */
  base?: string;
  namespace?: string;
  selectors?: Record<string, string>;
};

export type Watched<K extends Kind> = Address & {
  /**
   * A cluster may lack this kind's CRD. Warren then takes it that there are no such objects, and not that they are
   * unknown.
   */
  optional?: true;
  /** Set if Warren reads only the object of this name, so that its role can be narrowed to that. */
  only?: string;
  slim(raw: Raw[K]): Objects[K];
};

export const namespaced = ({ namespace, name }: Metadata) => `${namespace}/${name}`;
export const namesIn = (items: { name?: string }[] = []) => items.flatMap(({ name }) => name || []);
