import { Download } from "lucide-react";
import { buttonClass } from "./button";

export const BundleLink = ({ href }: { href: string }) => (
  <a href={href} download className={buttonClass("quiet")}>
    <Download aria-hidden /> Support bundle
  </a>
);
