// The replies that the page reads, as api/ defines them. Only the type checker sees this file.

export interface Noted {
  notes?: string[];
  next_offset?: number;
}

interface List<Row> extends Noted {
  result: Row[];
}

export interface Me {
  user: string;
  reads_logs: boolean;
  /** The server's date, as YYYY-MM-DD. */
  today: string;
  utc_offset: string;
  roots?: string[];
}

export interface Identity {
  session_id: string;
  model: string;
  timestamp: number;
  source: string;
  path?: string;
  cwd?: string;
}

export interface Priced {
  estimated_cost: number;
  /** Set when the true cost may be higher. */
  lower_bound?: boolean;
}

export interface Summary extends Identity, Priced {
  prompt: string;
  title?: string;
  total_tokens: number;
}

/** One block of a log. Most are the first of their line, and have no `part`. */
export interface Position {
  line: number;
  part?: number;
}

export interface LiveSession {
  session_id: string;
  source: string;
  cwd?: string;
  title: string;
  state: string;
  reason?: string;
  attention?: boolean;
  agent_id?: string;
  evidence: string;
  idle_seconds: number;
  subagents?: Record<string, number>;
  context_pct?: number;
  cost?: number;
  lower_bound?: boolean;
}

export interface Brief extends Noted {
  task: string;
  last_prompt?: string;
  last_text?: string;
  todo?: { done: number; open: string[] };
  checks: { command: string; line: number; outcome: string; output: string; edits_since: number }[];
  resume?: string;
}

export interface Entry extends Position {
  kind: string;
  text: string;
  tool?: string;
  status?: string;
  agent_id?: string;
  truncated?: boolean;
}

export interface ChangedFile {
  path: string;
  agents: string[];
  edits: number;
  certain: boolean;
  changes?: {
    agent_id: string;
    line: number;
    diff: string;
    command?: string;
    truncated?: boolean;
  }[];
}

export interface Tokens {
  input_tokens: number;
  output_tokens: number;
  cache_read_input_tokens: number;
  cache_write_input_tokens: number;
}

export interface Usage extends Tokens, Priced {
  agent_id?: string;
  description?: string;
  model?: string;
  day?: string;
  total_tokens: number;
}

export interface Metrics extends Noted {
  session: Identity;
  prompt_metrics: Usage & { prompt: string; latency_ms: number; tool_call_count: number };
  by_agent?: Usage[];
  unpriced_models?: string[];
}

export interface Cost extends Noted {
  result: number;
  lower_bound?: boolean;
  by_model: Usage[];
  by_agent?: Usage[];
  by_day?: Usage[];
  by_project?: { project: string; cost: number; lower_bound?: boolean }[];
  unpriced_models?: string[];
}

export interface Turn extends Tokens {
  turn_n: number;
  latency_ms: number;
  agent_id?: string;
  line?: number;
  first_line?: number;
  last_line?: number;
  model?: string;
  estimated_cost?: number;
  lower_bound?: boolean;
  kind?: string;
}

export interface Step {
  tool: string;
  args: unknown;
  status: string;
  agent_id?: string;
  line?: number;
  part?: number;
  result_line?: number;
  result_part?: number;
  latency_ms?: number;
  truncated?: boolean;
}

export interface Block {
  category: string;
  label: string;
  char_count: number;
  token_estimate: number;
  turn_n: number | null;
  session_turn_n?: number;
  status: string | null;
  cumulative_tokens: number;
  cumulative_pct: number;
  visible: boolean;
  line?: number;
  part?: number;
}

export interface Timeline extends List<Block> {
  context_window: number;
  total_tokens: number;
  phase: number;
  phases: number;
  largest: { label: string; category: string; token_estimate: number; count: number }[];
  agent_id?: string;
  path?: string;
}

export interface Agent {
  agent_id: string;
  parent?: string;
  description?: string;
  state: string;
  reason?: string;
  attention?: boolean;
  evidence: string;
  idle_seconds: number;
  last_line: number;
  last_text?: string;
  pending?: { tool: string; summary: string; line: number; seconds: number };
  calls: number;
  errors: number;
  context_pct?: number;
  /** Its own, without its subagents'. */
  cost?: number;
  lower_bound?: boolean;
}

export interface Problem {
  agent_id: string;
  tool: string;
  summary: string;
}

export interface Problems extends Noted {
  failures: (Problem & { error: string; count: number; result_line: number; resolved?: boolean })[];
  loops: (Problem & { count: number; lines: number[] })[];
  slow: (Problem & { seconds: number; line: number; pending?: boolean })[];
}

export interface Match extends Position {
  session_id: string;
  agent_id: string;
  path: string;
  kind: string;
  snippet: string;
}

export interface Lists {
  get_token_breakdown: List<Turn>;
  get_agent_trace: List<Step>;
  get_context_timeline: Timeline;
}

export interface Replies extends Lists {
  get_recent_sessions: List<Summary>;
  get_session_metrics: Metrics;
  get_cost_estimate: Cost;
  get_live_sessions: Noted & { cursor: string; sessions: LiveSession[] };
  get_agent_states: Noted & { cursor: string; agents: Agent[] };
  get_agent_brief: Brief;
  get_problems: Problems;
  get_changed_files: Noted & { files: ChangedFile[] };
  read_log: Noted & { entries: Entry[]; more_before?: boolean; more_after?: boolean };
  search_logs: Noted & { matches: Match[] };
  read_line: Noted & { kind: string; text: string };
}
