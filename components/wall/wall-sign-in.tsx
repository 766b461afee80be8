"use client";
import { useEffect, useState } from "react";
import { Notice } from "@/components/ui/notice";
import { keptToken, signInAgain } from "./lasting-sign-in";

/**
 * A wall with no session cookie is redirected to the sign-in page. There this signs it in with its token, and goes to
 * `path`.
 */
export function WallSignIn({ path }: { path: string }) {
  const [hasFailed, setFailed] = useState(false);
  useEffect(() => {
    async function attempt() {
      if (await signInAgain()) location.replace(path);
      else setFailed(keptToken() !== null);
    }
    const first = setTimeout(() => void attempt());
    const timer = setInterval(() => void attempt(), 5000);
    return () => {
      clearTimeout(first);
      clearInterval(timer);
    };
  }, [path]);
  return hasFailed && <Notice tone="bad">The wall&apos;s token has not been accepted. It keeps trying.</Notice>;
}
