/** `problem` is a headline without a full stop, and `remedy` is whole sentences. */
export type Attention = { code: string; urgent: boolean; problem: string; remedy: string };
