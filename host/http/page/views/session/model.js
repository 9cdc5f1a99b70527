// What the tabs know of their session. It is replaced as the session goes on.

import { call } from "../../lib/api.js";
import { link, setting } from "../../lib/route.js";

/** @import { Source } from "../../lib/poll.js" */
/** @import { Settings } from "../../lib/route.js" */
/** @import { Metrics, Replies } from "../../replies" */

export class Session extends EventTarget {
  /** A recorded session has none. @type {Replies["get_agent_states"] | undefined} */
  states;
  /**
   * In the order in which they were first seen, so that no menu reorders.
   * @type {Map<string, string>}
   */
  #names = new Map();
  /** @type {Map<string, string>} */
  #logs = new Map();

  /** Its version differs once a log has grown or a state has changed. @type {Source} */
  source = {
    version: () => JSON.stringify([this.states?.cursor, this.metrics.prompt_metrics]),
    shortestRest: 500,
    restPerWork: 10,
  };

  /** @param {string} id @param {Metrics} metrics */
  constructor(id, metrics) {
    super();
    this.id = id;
    this.metrics = metrics;
  }

  /** @param {Metrics} metrics @param {Replies["get_agent_states"] | undefined} states */
  update(metrics, states) {
    this.metrics = metrics;
    this.states = states;
    if (this.topAgent) this.#names.set(this.topId, this.nameOf(this.topId));
    // An agent has a state before it has a cost, and a client's own helper has only a cost.
    for (const { agent_id, description } of [
      ...(metrics.by_agent ?? []),
      ...(states?.agents ?? []),
    ]) {
      if (agent_id && agent_id !== "main") this.#names.set(agent_id, description ?? agent_id);
    }
    this.dispatchEvent(new Event("change"));
  }

  get isRecorded() {
    return this.metrics.session.source === "recorded";
  }

  get folder() {
    return this.metrics.session.cwd;
  }

  /** The main agent, or the subagent that was opened by itself. */
  get topAgent() {
    const agents = this.states?.agents ?? [];
    const ids = new Set(agents.map(({ agent_id }) => agent_id));
    return this.stateOf("main") ?? agents.find(({ parent }) => !parent || !ids.has(parent));
  }

  get topId() {
    return this.topAgent?.agent_id ?? "main";
  }

  /** The id of the agent that the address names, or else the topmost. */
  get chosenAgent() {
    return setting("agent") ?? this.topId;
  }

  /** Each agent's id and name, the topmost first. */
  get agents() {
    return [...this.#names];
  }

  /** @param {string} agent */
  stateOf(agent) {
    return this.states?.agents.find(({ agent_id }) => agent_id === agent);
  }

  /** @param {string | undefined} agent */
  nameOf(agent = "main") {
    return agent === "main" ? "Main agent" : (this.#names.get(agent) ?? agent);
  }

  /**
   * The log that holds an agent's lines. Its id would not do: older clients mix a subagent's into
   * its parent's.
   * @param {string | undefined} agent @returns {(signal: AbortSignal) => Promise<string>}
   */
  logOf(agent = this.topId) {
    return async (signal) => {
      const asked = { session_id: this.id, agent_id: agent, limit: 0 };
      const known = agent === this.topId ? this.metrics.session.path : this.#logs.get(agent);
      const path = known ?? (await call("get_context_timeline", asked, signal)).path ?? agent;
      this.#logs.set(agent, path);
      return path;
    };
  }

  /** @param {string} tab @param {Settings} settings */
  linkTo(tab, settings) {
    return link(["session", this.id, tab], settings);
  }
}
