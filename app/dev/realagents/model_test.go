package realagents_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
)

type object = map[string]any

// A scriptedModel calls one tool, and then ends its turn. It speaks Anthropic's
// Messages API and OpenAI's Responses API, both as streams of events.
type scriptedModel struct {
	tool string
	// input is an object for Messages, and free text for Responses.
	input any

	mu sync.Mutex
	// told is the last request that held the tool's result.
	told string
}

const callID = "call_scripted"

func (m *scriptedModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	request := string(body)
	answered := strings.Contains(request, callID)
	if answered {
		m.mu.Lock()
		m.told = request
		m.mu.Unlock()
	}
	// A host also asks for titles and the like, and offers no tools then.
	calls := !answered && strings.Contains(request, `"name":"`+m.tool+`"`)
	switch {
	case strings.HasSuffix(r.URL.Path, "/messages"):
		stream(w, m.message(calls))
	case strings.HasSuffix(r.URL.Path, "/responses"):
		stream(w, m.response(calls))
	default:
		http.NotFound(w, r)
	}
}

func (m *scriptedModel) result() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.told
}

func (m *scriptedModel) message(calls bool) []object {
	block, delta, reason := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": "Done."}, "end_turn"
	if calls {
		input, _ := json.Marshal(m.input)
		block = object{"type": "tool_use", "id": callID, "name": m.tool, "input": object{}}
		delta, reason = object{"type": "input_json_delta", "partial_json": string(input)}, "tool_use"
	}
	usage := object{"input_tokens": 1, "output_tokens": 1}
	return []object{
		{"type": "message_start", "message": object{"id": "msg_" + reason, "type": "message", "role": "assistant", "model": "scripted", "content": []any{}, "usage": usage}},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": reason}, "usage": usage},
		{"type": "message_stop"},
	}
}

func (m *scriptedModel) response(calls bool) []object {
	item := object{"type": "message", "id": "msg_1", "role": "assistant", "content": []object{{"type": "output_text", "text": "Done."}}}
	if calls {
		item = object{"type": "custom_tool_call", "call_id": callID, "name": m.tool, "input": m.input}
	}
	return []object{
		{"type": "response.created", "response": object{"id": "resp_1"}},
		{"type": "response.output_item.done", "item": item},
		{"type": "response.completed", "response": object{"id": "resp_1", "usage": object{"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}}},
	}
}

func stream(w http.ResponseWriter, events []object) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		data, _ := json.Marshal(event)
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event["type"], data)
	}
}
