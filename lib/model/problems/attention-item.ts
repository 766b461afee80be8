/** Something that is wrong with a rabbit. `problem` is a headline without a full stop, and `remedy` is whole sentences. */
export type Attention = {
  code: string;
  urgent: boolean;
  problem: string;
  remedy: string;
  /** What it is made of, such as the slots of dead drives. It has worsened when one is added. */
  parts?: string[];
};
