package mockmodel

import (
	"fmt"
	"path"
	"strings"

	"github.com/tidwall/gjson"
)

// A protocol reads a request, and writes a turn as the events of a stream or
// as a single document.
type protocol struct {
	read  func(urlPath string, body gjson.Result) Request
	write func(Request, turn) []string
}

func protocolAt(urlPath string) (protocol, bool) {
	switch {
	case strings.HasSuffix(urlPath, "/messages"):
		return protocol{readMessages, writeMessages}, true
	case strings.HasSuffix(urlPath, "/responses"):
		return protocol{readResponses, writeResponses}, true
	case strings.HasSuffix(urlPath, "/chat/completions"):
		return protocol{readChat, writeChat}, true
	case strings.HasSuffix(strings.ToLower(urlPath), "generatecontent"):
		return protocol{readGemini, writeGemini}, true
	}
	return protocol{}, false
}

// text joins content that is a string or a list of blocks.
func text(content gjson.Result) string {
	if !content.IsArray() {
		return content.String()
	}
	return strings.Join(names(content, "#.text"), "\n")
}

func names(in gjson.Result, query string) (list []string) {
	for _, name := range in.Get(query).Array() {
		list = append(list, name.Str)
	}
	return list
}

func newRequest(body gjson.Result, tools string) Request {
	return Request{Model: body.Get("model").Str, Tools: names(body, tools), stream: body.Get("stream").Bool()}
}

// add notes a message that is not the model's own. Clients put what a hook said
// after a call into the next message, so that counts as part of the result.
func (r *Request) add(message string) {
	if len(r.results) == 0 {
		r.Prompt += message + "\n"
	} else {
		r.results[len(r.results)-1].text += "\n" + message
	}
}

func readMessages(_ string, body gjson.Result) Request {
	req := newRequest(body, "tools.#.name")
	for _, message := range body.Get(`messages.#(role!="assistant")#.content`).Array() {
		for _, block := range message.Get(`#(type=="tool_result")#`).Array() {
			req.results = append(req.results, result{block.Get("tool_use_id").Str, text(block.Get("content"))})
		}
		req.add(text(message))
	}
	return req
}

func writeMessages(req Request, t turn) []string {
	const (
		message = `{"id":"msg_%s","type":"message","role":"assistant","model":%q,"content":[%s],"stop_reason":%s,` +
			`"usage":{"input_tokens":1000,"output_tokens":1}}`
		words = `{"type":"text","text":%s}`
		call  = `{"type":"tool_use","id":%q,"name":%q,"input":%s}`
	)
	whole, empty := fmt.Sprintf(words, quote(t.Text)), fmt.Sprintf(words, `""`)
	delta, stop := `{"type":"text_delta","text":`+quote(t.Text)+`}`, `"end_turn"`
	if t.Tool != "" {
		whole, empty = fmt.Sprintf(call, t.id, t.Tool, t.Input), fmt.Sprintf(call, t.id, t.Tool, "{}")
		delta, stop = `{"type":"input_json_delta","partial_json":`+quote(t.Input)+`}`, `"tool_use"`
	}
	if !req.stream {
		return []string{fmt.Sprintf(message, t.id, req.Model, whole, stop)}
	}
	return []string{
		`{"type":"message_start","message":` + fmt.Sprintf(message, t.id, req.Model, "", "null") + `}`,
		`{"type":"content_block_start","index":0,"content_block":` + empty + `}`,
		`{"type":"content_block_delta","index":0,"delta":` + delta + `}`,
		`{"type":"content_block_stop","index":0}`,
		`{"type":"message_delta","delta":{"stop_reason":` + stop + `},"usage":{"output_tokens":42}}`,
		`{"type":"message_stop"}`,
	}
}

func readResponses(_ string, body gjson.Result) Request {
	req := newRequest(body, "tools.#.name")
	for _, item := range body.Get("input").Array() {
		if strings.HasSuffix(item.Get("type").Str, "_call_output") {
			req.results = append(req.results, result{item.Get("call_id").Str, text(item.Get("output"))})
		} else if item.Get("role").Str != "assistant" {
			req.add(text(item.Get("content")))
		}
	}
	return req
}

func writeResponses(_ Request, t turn) []string {
	item := fmt.Sprintf(`{"type":"message","id":"msg_%s","role":"assistant","content":[{"type":"output_text","text":%s}]}`,
		t.id, quote(t.Text))
	if gjson.Valid(t.Input) {
		item = fmt.Sprintf(`{"type":"function_call","call_id":%q,"name":%q,"arguments":%s}`, t.id, t.Tool, quote(t.Input))
	} else if t.Tool != "" {
		item = fmt.Sprintf(`{"type":"custom_tool_call","call_id":%q,"name":%q,"input":%s}`, t.id, t.Tool, quote(t.Input))
	}
	return []string{
		fmt.Sprintf(`{"type":"response.created","response":{"id":%q}}`, t.id),
		`{"type":"response.output_item.done","output_index":0,"item":` + item + `}`,
		fmt.Sprintf(`{"type":"response.completed","response":{"id":%q,"output":[%s],"usage":{"input_tokens":1000,`+
			`"output_tokens":42,"total_tokens":1042}}}`, t.id, item),
	}
}

func readChat(_ string, body gjson.Result) Request {
	req := newRequest(body, "tools.#.function.name")
	for _, message := range body.Get(`messages.#(role!="assistant")#`).Array() {
		if message.Get("role").Str == "tool" {
			req.results = append(req.results, result{message.Get("tool_call_id").Str, text(message.Get("content"))})
		} else {
			req.add(text(message.Get("content")))
		}
	}
	return req
}

func writeChat(req Request, t turn) []string {
	const completion = `{"id":%q,"object":%q,"created":1,"model":%q,"choices":[{"index":0,%q:{"role":"assistant",%s},` +
		`"finish_reason":%q}],
		"usage":{"prompt_tokens":1000,"completion_tokens":42,"total_tokens":1042}}`
	content, stop := `"content":`+quote(t.Text), "stop"
	if t.Tool != "" {
		stop = "tool_calls"
		content = fmt.Sprintf(`"tool_calls":[{"index":0,"id":%q,"type":"function","function":{"name":%q,"arguments":%s}}]`,
			t.id, t.Tool, quote(t.Input))
	}
	if !req.stream {
		return []string{fmt.Sprintf(completion, t.id, "chat.completion", req.Model, "message", content, stop)}
	}
	return []string{fmt.Sprintf(completion, t.id, "chat.completion.chunk", req.Model, "delta", content, stop), "[DONE]"}
}

func readGemini(urlPath string, body gjson.Result) Request {
	model, method, _ := strings.Cut(path.Base(urlPath), ":")
	req := Request{
		Model: model, Tools: names(body, "tools.0.functionDeclarations.#.name"), stream: strings.HasPrefix(method, "stream"),
	}
	for _, parts := range body.Get(`contents.#(role=="user")#.parts`).Array() {
		for _, call := range parts.Get("#.functionResponse").Array() {
			req.results = append(req.results, result{
				call.Get("id").Str, call.Get("response.output").Str + call.Get("response.error").Str,
			})
		}
		req.add(text(parts))
	}
	return req
}

func writeGemini(req Request, t turn) []string {
	part := `{"text":` + quote(t.Text) + `}`
	if !req.stream { // the client's own side questions, such as whether the session loops
		part = `{"text":"{}"}`
	} else if t.Tool != "" {
		part = fmt.Sprintf(`{"functionCall":{"id":%q,"name":%q,"args":%s}}`, t.id, t.Tool, t.Input)
	}
	return []string{`{"candidates":[{"index":0,"finishReason":"STOP","content":{"role":"model","parts":[` + part + `]}}],
		"usageMetadata":{"promptTokenCount":1000,"candidatesTokenCount":42,"totalTokenCount":1042}}`}
}
