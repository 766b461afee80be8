/** So many letters fit on a phone's line. */
const SURELY_FITS = 28;

/**
 * The class that keeps a name in one piece. A long one becomes a box, which breaks only if it is wider than its line.
 * A short one stays plain text, as a screen reader hears a pause around a box.
 */
export const unbroken = (text: string) => (text.length <= SURELY_FITS ? "whitespace-nowrap" : "whole");
