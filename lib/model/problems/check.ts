import type { Context } from "@/lib/model/rabbits/condition";
import type { Rabbit } from "@/lib/model/rabbits/rabbit";
import type { Attention } from "./attention-item";

export type Check = (rabbit: Rabbit, context: Context) => Attention | false;
