import type * as z from "zod";
import type { rabbitLinkSchema } from "./link-schemas";

export type RabbitLink = z.infer<typeof rabbitLinkSchema>;

/** NAME=URL. Throws a sentence that completes "--link: …", and never quotes the address, which may hold a password. */
export function parseLink(value: string): RabbitLink {
  const [, name, given = ""] = /^([^=]+)=(.+)$/.exec(value)?.map((part) => part.trim()) ?? [];
  if (!name || name.includes("://")) throw new Error("it is not NAME=URL, such as BMC=https://{rabbit}-bmc");
  const url = given.replaceAll(/\{\s*rabbit\s*\}|%7Brabbit%7D/gi, "{rabbit}");
  const sample = url.replaceAll("{rabbit}", "rabbit");
  if (!URL.canParse(sample) || !/^https?:\/\//i.test(url))
    throw new Error(`the address of ${name} is not an http:// or https:// URL`);
  const { username, password } = new URL(sample);
  if (username || password)
    throw new Error(`the address of ${name} holds a user or a password, which every viewer would see`);
  if (!url.includes("{rabbit}")) throw new Error(`the address of ${name} lacks {rabbit}, for the rabbit's name`);
  return { name, url };
}
