/** This many characters fit on one line of a phone. */
const SURELY_FITS = 28;

/**
 * The CSS class that keeps a name on one line. A long name becomes an inline block, which breaks only if it is wider
 * than the line. A short one stays inline, since a screen reader pauses around an inline block.
 */
export const unbroken = (text: string) => (text.length <= SURELY_FITS ? "whitespace-nowrap" : "whole");
