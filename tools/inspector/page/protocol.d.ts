// What the server answers. `../src/protocol.rs` has what it can be asked. Times are milliseconds since the world's start.

type Point = [number, number];
type Value = boolean | number | string | null;

interface Frame {
  at: Point;
  size: Point;
}

interface Kind {
  name: string;
  lineage: string[];
  props: string[];
  needs: string[];
  actor: boolean;
  player: boolean;
  concrete: boolean;
}

interface World {
  edition: string;
  name: string;
  start: number;
  bounds: Frame;
  counts: { settlements: number; areas: number; things: number; actors: number };
  kinds: Kind[];
  goods: string[];
  rules: Record<"goals" | "activities" | "roles" | "specialists" | "notables", string[]>;
  has_prices: boolean;
  has_plots: boolean;
  has_shared: boolean;
  folder: string | null;
}

interface Entry {
  name: string;
  given?: string | null;
  kind: number;
  sort: "area" | "actor" | "thing";
}

interface TreeRow {
  depth: number;
  entry?: Entry;
  people?: number;
  opens?: boolean;
  is_open?: boolean;
  expanded?: boolean;
  observed?: boolean;
  pinned?: boolean;
  dormant?: boolean;
  more?: number;
  of?: string | null;
}

interface PlanArea {
  index: number;
  name: string;
  kind: number;
}

interface PlanFloor {
  frame: Frame;
  areas: PlanArea[];
  map: number | null;
  anchors: { name: string; at: Point }[];
}

interface Plan {
  floors: PlanFloor[];
  maps: { size: Point; runs: number[]; fences: [Point, Point][] }[];
  districts: { area: PlanArea; frame: Frame }[];
  links: [Point, Point][];
  long_links: [Point, Point][];
  course: [Point, Point] | null;
  signposts: { at: Point; to: string }[];
}

interface Figure {
  name: string;
  kind: number;
  given?: string;
  at: Point;
  toward?: Point;
  follows?: boolean;
  lit?: boolean;
  detailed?: boolean;
  activity?: string;
  action?: [string, number];
  goods?: [string, number][];
  holds?: number[];
  open?: boolean;
}

interface Dot {
  at: Point;
  size: number;
  name: string | null;
  id: number | null;
  settlements: number;
  people: number;
  expanded: boolean;
  dormant: boolean;
}

interface Settlement {
  id: number;
  name: string;
  frame: Frame;
  people: number;
  dormant: boolean;
  expanded: number[];
}

interface WorldEvent {
  t: number;
  event: string;
  actor?: string | null;
  what?: string;
  target?: string;
  site?: string;
  outcome?: string;
  goal?: string;
  why?: string;
  role?: string;
  specialist?: string;
  area?: string;
  thing?: string;
  kind?: string;
  to?: string;
  values?: Record<string, Value>;
  source?: string | null;
  says?: string;
  plot?: string;
  transition?: string | null;
}

interface Clock {
  time: number;
  span: [number, number];
  marks: number[];
  mode: "paused" | "playing" | "seeking" | "stepping";
  target: number | null;
  speed: number | null;
  replaying: boolean;
  aside: { line: number; until: number; world: string }[];
  breaks: { condition: string | null; blocked: boolean; about: string | null };
  stop: { text?: string; condition?: string; event?: WorldEvent } | null;
  stops: number;
}

interface Mistake {
  message: string;
  file?: string;
  line?: number | null;
  help?: string | null;
  excerpt?: [string, string, string];
}

interface Files {
  mistakes: Mistake[];
  mistake_count: number;
  warnings: Mistake[];
  reloads: number;
  report: string;
  waiting: boolean;
  undo: string | null;
}

interface Mark {
  what: string;
  at: Point;
  area: string;
  time: number | null;
  text: string;
  count: number;
  is_misdeed: boolean;
}

interface Scene {
  tab: object;
  edition: string;
  clock: Clock;
  files: Files;
  regions: { name: string; frame: Frame; state: [string, string][] }[];
  marks: Mark[];
  prices: { settlement: number; price: number }[];
  dots: Dot[];
  settlements: Settlement[];
  roads: [Point, Point][];
  actors: Figure[];
  things: Figure[];
  selected: { at: Point; route: Point[] } | null;
}

interface RoleHeld {
  specialist: string;
  role: string;
  slot: string | null;
}

interface Belief {
  thing: string;
  about: string;
  value: string;
  source: string;
  age_ms: number;
  confidence: number;
}

interface Alternative {
  goal: string;
  activity: string | null;
  chosen: boolean;
  steps: string[];
  factors: Record<string, number>;
  score: number;
}

interface GraphNode {
  label: string;
  needs: "met" | "all" | "any";
  children: number[];
  root?: boolean;
  in_hand?: boolean;
  not_yet?: boolean;
}

interface Mind {
  stack: {
    goal: string;
    activity: string | null;
    site: string | null;
    holder: RoleHeld | null;
    cleaning_up: boolean;
  }[];
  compared: { belief: Belief; truth: string; right: boolean; at: Point | null; truly_at: Point | null }[];
  wrong: number;
  why: {
    profiles: string[];
    roles: RoleHeld[];
    plan: string[];
    goals: { goal: string; priority: number; role?: string; state: string; why?: string }[];
    alternatives: Alternative[];
    beliefs: Belief[];
    graph: GraphNode[];
  };
}

interface Post {
  name: string;
  site: string;
  open: boolean;
  roles: { name: string; is_line: boolean; count: number; members: { name: string; slot: string | null }[] }[];
}

interface Place {
  people: number;
  lists_posts: boolean;
  more_posts: number;
  posts: Post[];
  stalled: number;
  blocked: number;
  blockages: Blockage[];
  has_ledger: boolean;
}

interface Blockage {
  actor: string;
  goal: string;
  why: string | null;
  stalled: boolean;
  resting: boolean;
  stuck_for: number;
}

interface PropState {
  name: string;
  value: Value;
  type: "truth" | "number" | "text" | "ref";
  per_hour: number;
  min: number | null;
  max: number | null;
  hidden: boolean;
}

interface Action {
  what: string | null;
  target: string | null;
  progress: number;
}

interface ThingState {
  entry: Entry;
  holder: string | null;
  bound_for: string | null;
  arrives: number | null;
  is_region: boolean;
  derived: { name: string; value: Value }[];
  detailed: boolean;
  dormant: boolean;
  pinned: boolean;
  action: Action | null;
  props: PropState[];
  goods: { name: string; amount: number; capacity: number | null }[];
  contents: Entry[];
  more_contents: number;
}

interface Sample {
  time: number;
  epoch: number;
  chosen?: string;
  figures: Partial<
    Record<"scores" | "needs" | "stocks" | "made" | "used" | "members" | "prices", Record<string, number>>
  >;
}

interface Chronicle {
  since: number;
  looking_back: boolean;
  samples: Sample[];
  events: WorldEvent[];
}

interface PlayerChoices {
  name: string;
  exits: string[];
  offers: { what: string; target: string; obstacle: string | null }[];
  vacancies: { role: string; site: string }[];
  roles: string[];
  action: Action | null;
}

interface Fact {
  what: string;
  at_ms: number;
  area: string;
  says: string;
}

interface Episode {
  how: "did" | "saw" | "told";
  from_ms: number;
  to_ms: number;
  area: string;
  what: string | null;
  with: { actor: string }[];
  fact?: Fact;
  told_by?: string[];
  text: string;
}

interface Recollection {
  episodes: Episode[];
  routines: { what: string; text: string }[];
  opinions: Record<string, number>;
}

interface Knower {
  name: string;
  given: string | null;
  source: string | null;
  heard: number;
  area: string;
  home: string;
  at: Point | null;
}

interface Rumours {
  tales: { key: string; fact: Fact; knowers: number }[];
  more: number;
  spread: { key: string; knowers: Knower[]; more: number } | null;
}

interface Transition {
  from: string[];
  to: string[];
  else: string[] | null;
  waits: string[];
  enabled: boolean;
  gathering_at: string | null;
  deadline_ms: number | null;
  firings: number;
  last_fired_ms: number | null;
}

interface Appointment {
  transition: string;
  time: number;
  site?: string;
}

interface PlotRun {
  state: {
    site: string | null;
    number: number | null;
    places: Record<string, number>;
    cast: Record<string, string[]>;
    values: Record<string, Value>;
    waiting: Record<string, string>;
    failure: string | null;
  };
  last_fired: Appointment | null;
  due: Appointment[];
  gatherings: Appointment[];
}

interface Plot {
  name: string;
  has_instances: boolean;
  start: string[];
  state: {
    places: Record<string, number>;
    transitions: Record<string, Transition>;
    over: boolean;
    failure: string | null;
    ended?: number;
    turned_away?: number;
  };
  runs: PlotRun[];
  count: number;
}

interface Plots {
  all: { name: string; running: number | null }[];
  chosen: Plot | null;
}

type Sought = Partial<Record<"kind" | "place" | "doing" | "role" | "condition", string>>;
type Sort = "name" | "kind" | "place" | "doing" | "role" | { column: string };

interface PersonRow {
  entry: Entry;
  place: string | null;
  bound_for: string | null;
  doing: string | null;
  roles: string[];
  cells: Value[];
}

interface PeopleTable {
  count: number;
  unlisted: number;
  rows: PersonRow[];
  doings: [string | null, number][];
  haunts: [Point, number][];
}

interface Matches {
  best: Entry[];
  count: number;
}

interface Kinsman {
  name: string;
  given: string | null;
  kind: string | null;
  age: number | null;
}

interface Household {
  head: Kinsman;
  spouse: Kinsman | null;
  children: Household[];
}

interface Prices {
  markets: { name: string; prices: [string, number][]; goods: [string, number][] }[];
  count: number;
}

interface Shared {
  areas: { name: string; props: PropState[] }[];
  has_more: boolean;
}

interface Annal {
  key: string;
  what: string;
  time: number;
  area: string;
  text: string;
  at: Point;
  is_misdeed: boolean;
  known_by: number;
}

interface Feed {
  annals: Annal[];
  has_more: boolean;
}

interface Subject {
  name: string | null;
  time: number;
  state: ThingState | null;
  mind: Mind | null;
  place: Place | null;
  player: PlayerChoices | null;
  record: Chronicle | null;
  log: WorldEvent[];
  memory?: Recollection | null;
  rumours?: Rumours;
  plots?: Plots;
  people?: PeopleTable;
  family?: Household | null;
  prices?: Prices;
  shared?: Shared;
  history?: Feed;
  is_latest: boolean;
}

interface Answers {
  world: World;
  frame: Scene;
  plan: Plan;
  tree: TreeRow[];
  search: Matches;
  people: PeopleTable;
  locate: { frame: Frame | null; within: string[] };
  subject: Subject;
  command: { spawned?: string | null; command?: number; report?: string };
  enter: { spawned: string | null };
  paint: { report: string };
  place: { report: string };
  undo: { report: string };
  walk: unknown;
  exit: unknown;
  play: null;
  pause: null;
  speed: null;
  step: null;
  go_to: null;
  skip: null;
  break_when: null;
  branch: null;
  return: null;
  forget: null;
  take_back: null;
}
