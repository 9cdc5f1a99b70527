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
  total_tokens: number;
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
  unpriced_models?: string[];
}

export interface Turn extends Tokens {
  turn_n: number;
  latency_ms: number;
  agent_id?: string;
  line?: number;
  model?: string;
  estimated_cost?: number;
  kind?: string;
}

export interface Step {
  tool: string;
  args: unknown;
  status: string;
  agent_id?: string;
  line?: number;
  result_line?: number;
  latency_ms?: number;
  truncated?: boolean;
}

export interface Block {
  category: string;
  label: string;
  char_count: number;
  token_estimate: number;
  turn_n: number | null;
  status: string | null;
  cumulative_tokens: number;
  cumulative_pct: number;
  visible: boolean;
  line?: number;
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

export interface Match {
  session_id: string;
  agent_id: string;
  path: string;
  line: number;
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
  get_agent_states: Noted & { agents: Agent[] };
  get_problems: Problems;
  get_changed_files: Noted & {
    files: { path: string; agents: string[]; edits: number; certain: boolean }[];
  };
  get_last_status: Noted & { entries: { line: number; timestamp?: string; texts: string[] }[] };
  search_logs: Noted & { matches: Match[] };
  read_line: Noted & { kind: string; text: string };
}
