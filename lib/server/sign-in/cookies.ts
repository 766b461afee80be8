import { parse, serialize } from "cookie";

/** One cookie that page scripts cannot read. Lax, so that a link from a chat or a provider's redirect carries it. */
export class Cookie {
  readonly #name: string;

  constructor(
    name: string,
    private readonly secure: boolean,
  ) {
    this.#name = secure ? `__Host-${name}` : name;
  }

  read(headers: Headers): string | undefined {
    return parse(headers.get("cookie") ?? "")[this.#name];
  }

  /** A Set-Cookie header. `lifetime` is in milliseconds; without one, it lasts until the browser closes. */
  set(value: string, lifetime?: number): string {
    const maxAge = lifetime === undefined ? undefined : Math.ceil(lifetime / 1000);
    return serialize(this.#name, value, { path: "/", httpOnly: true, sameSite: "lax", secure: this.secure, maxAge });
  }

  clear(): string {
    return this.set("", 0);
  }
}
