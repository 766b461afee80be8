import clsx from "clsx";
import type { Options } from "nuqs";
import { type ComponentProps, useRef } from "react";

type Props = Omit<ComponentProps<"input">, "value" | "onChange"> & {
  value: string | null;
  /** Pass `options` on to the setter from nuqs. */
  onChange: (text: string | null, options: Options) => unknown;
};

/**
 * An input that filters as the user types. Uninterrupted typing makes one entry in the browser's history, so Back
 * undoes all of it.
 */
export function SearchBox({ value, onChange, className, ...props }: Props) {
  const typedLast = useRef<string>(null);
  return (
    <input
      type="search"
      spellCheck={false}
      autoCapitalize="none"
      className={clsx("field", className)}
      value={value ?? ""}
      onChange={({ target }) => {
        onChange(target.value || null, { history: typedLast.current === (value ?? "") ? "replace" : "push" });
        typedLast.current = target.value;
      }}
      onBlur={() => (typedLast.current = null)}
      {...props}
    />
  );
}
