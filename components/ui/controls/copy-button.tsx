import { useMutation } from "@tanstack/react-query";
import { Check, Copy } from "lucide-react";
import { Button } from "./button";

export function CopyButton({ label, text }: { label: string; text: () => string }) {
  const copy = useMutation({
    mutationFn: async () => navigator.clipboard.writeText(text()),
    onSuccess: (): unknown => setTimeout(() => copy.reset(), 1500),
    // Browsers offer no clipboard over plain HTTP, and it can be denied.
    onError: () => void window.prompt("Copy this:", text()),
  });
  return (
    <Button look="quiet" onClick={() => copy.mutate()}>
      {copy.isSuccess ? <Check aria-label="Copied" /> : <Copy aria-hidden />}
      {label}
    </Button>
  );
}
