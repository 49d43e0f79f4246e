/** Stands for an area or a thing until a patch, and holds across saves. */
export type Id = bigint;
/** A full name, or an id. */
export type Ref = string | Id;
/** Milliseconds, or a text such as `"2h30m"`. */
export type Span = number | string;
/** In the game's space. */
export type Point = [x: number, y: number, z: number];
/** An area or a holder, a point, or somewhere in an area. */
export type Place = Ref | Point | { area: Ref; tile?: [number, number]; anchor?: string; point?: Point };
/** A ref is a name. */
export type Prop = boolean | number | string | null;

/** What is thrown when the simulator refuses. An argument of the wrong shape throws a `TypeError`. */
export interface LociError extends Error {
  name: "LociError";
  kind: "mistakes" | "snapshot" | "command";
  /** All that is wrong with a world or a script. */
  mistakes: Mistake[];
}

export interface Mistake {
  file: string;
  line: number | null;
  message: string;
  suggestion: string | null;
}

export interface Space {
  units_per_tile: number;
  up: "y" | "z";
  handedness: "right" | "left";
}

/** Keeps its area in full detail, and every area within `radius` tiles along the route. */
export interface Observer {
  at: Place;
  radius?: number;
}

export type Topic =
  | "did"
  | "failed"
  | "began"
  | "ended"
  | "blocked"
  | "learned"
  | "refined"
  | "coarsened"
  | "dormant"
  | "woken"
  | "over_budget"
  | "spawned"
  | "removed"
  | "became"
  | "emitted"
  | "role_taken"
  | "role_left"
  | "departed"
  | "arrived"
  | "intent"
  | "cancelled"
  | "heard"
  | "fired"
  | "scene_called"
  | "scene_started"
  | "scene_failed"
  | "plot_failed"
  | "left_out";

/** Each key narrows it. Without `topics` it passes all but `learned`. */
export interface Filter {
  topics?: Topic[];
  about?: Ref;
  in_settlement?: Ref;
  named?: string;
}

/** Each key narrows it. `within` is in tiles along the route from `near`. */
export interface Query {
  inside?: Ref;
  kind?: string;
  /** A condition on `self`. */
  matching?: string;
  near?: Place;
  within?: number;
  actors?: boolean;
  expanded?: boolean;
}

export interface Recall {
  between_ms?: [from: number, to: number];
  inside?: Ref;
  about?: Ref;
  news?: boolean;
}

/** A line of `loci run --events`. Which other keys it has depends on `event`. */
export interface LociEvent {
  /** Milliseconds since the world's start. */
  t: number;
  event: Topic;
  actor?: string | null;
  what?: string | null;
  target?: string | null;
  values?: Record<string, Prop>;
  [key: string]: unknown;
}

export interface Progress {
  advanced_ms: number;
  /** What the budget left no room for. Add it to the next frame's span, or let it go. */
  remaining_ms: number;
  settled: boolean;
}

export interface Position {
  area: string;
  tile?: [number, number];
  anchor?: string;
  point: Point;
  facing?: number;
}

export interface Waypoint {
  point: Point;
  arrives_ms: number;
}

export interface Journey {
  from: Position;
  to: Position;
  departed_ms: number;
  arrives_ms: number;
  progress: number;
}

/** For a walk, `what` is `null`. */
export interface Action {
  what: string | null;
  target: string | null;
  progress: number;
  to?: Position;
  host: unknown;
}

/** Answer it with the line `done ACTOR TICKET` or `fail ACTOR TICKET`. */
export interface Intent {
  actor: string;
  ticket: number;
  to: Position | null;
  what: string | null;
  target: string | null;
  with: string[];
  host: unknown;
  takes_ms: number;
  expires_ms: number;
}

export interface Role {
  specialist: string;
  role: string;
  slot: string | null;
}

export interface Thing {
  name: string;
  given_name: string | null;
  kind: string;
  host: unknown;
  /** What holds it, or the smallest area that it is in. */
  in: string | null;
  is_actor: boolean;
  is_expanded: boolean;
  is_driven: boolean;
  /** `null` on a road. */
  position: Position | null;
  journey: Journey | null;
  activity: string | null;
  action: Action | null;
  intent: Intent | null;
  roles: Role[];
  /** A good that is not listed is 0. */
  goods: Record<string, number>;
}

export interface Offer {
  what: string;
  /** In words. `null` if it can be requested now. */
  obstacle: string | null;
  host: unknown;
}

/** A tile's corner is at `origin + across * x + down * y`. */
export interface Floor {
  area: string;
  origin: Point;
  across: Point;
  down: Point;
  /** `.` where one can stand, and `#` elsewhere. */
  rows: string[];
  anchors: Record<string, Point>;
}

export interface Listed {
  kind: string | null;
  in: string | null;
  props: Record<string, Prop>;
  goods: Record<string, number>;
  [key: string]: unknown;
}

export interface State {
  time_ms: number;
  things: Record<string, Listed>;
  areas: Record<string, Listed>;
}

export interface Cost {
  name: string;
  time_s: number;
  count: number;
}

export interface Costs extends Record<"goals" | "activities" | "specialists" | "settlements", Cost[]> {
  work_s: number;
}

export interface Worded {
  /** The same in words. */
  text: string;
  [key: string]: unknown;
}
