package shell

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gatehouse/gatehouse/internal/cli/cmdline"
)

// setLabels reports labels that are put on a pull request. Each text may list several.
func (s *shell) setLabels(texts ...string) {
	for label := range strings.SplitSeq(strings.Join(texts, ","), ",") {
		if label = strings.Trim(label, " \t\r\n\"'~+"); label != "" {
			s.report.Switches = append(s.report.Switches, Switch{Reason: "sets the label " + label, Label: label})
		}
	}
}

// forge follows the command-line clients of GitHub and GitLab.
func (s *shell) forge(args []string) {
	const (
		labelOptions = "-l --label --labels --add-label"
		textOptions  = "-m -d --message --description"
		fieldOptions = "-f -F --field --raw-field"
	)
	isAPI := len(args) > 0 && args[0] == "api"
	valued := "-R -t -b -B -H -a -r -n --repo --title --body --name --remove-label --unlabel " + labelOptions
	if isAPI {
		valued = "-X -H -q -t --method --header --jq --template --hostname --input " + fieldOptions
	}
	o := cmdline.Parse(args, valued+" --message --description")
	switch noun, verb := o.Operand(0), o.Operand(1); {
	case o.Has("-h --help --dry-run"):
	case isAPI:
		s.forgeAPI(o, o.Values(fieldOptions))
	case noun == "label" && verb == "edit": // Whatever has the old label gets the new one.
		s.setLabels(o.Values("-n --name --new-name")...)
	case noun == "alias" && verb == "set" && len(o.Operands) > 3:
		s.forge(splitQuoted(strings.TrimPrefix(strings.TrimPrefix(o.Operands[3], "!"), "gh ")))
	case noun == "pull-request", among(noun, "pr mr issue") && among(verb, "create new edit update note comment"):
		s.setLabels(o.Values(labelOptions)...)
		if noun == "mr" {
			s.checkQuickActions(cmdline.Parse(args, textOptions).Values(textOptions)...)
		}
	}
}

// forgeAPI looks at the fields and the body of a request to a REST API.
func (s *shell) forgeAPI(o *cmdline.Options, fields []string) {
	endpoint, query, _ := strings.Cut(o.Operand(1), "?")
	method := strings.ToUpper(o.Value("-X --method"))
	if among(method, "GET DELETE") || method == "" && len(fields) == 0 && !o.Has("--input") {
		return
	}
	take := func(key string, values ...string) {
		if name, _, _ := strings.Cut(key, "["); among(name, "labels add_labels new_name") {
			s.setLabels(values...)
		} else if strings.Contains(endpoint, "merge_requests") {
			s.checkQuickActions(values...)
		}
	}
	for _, field := range slices.Concat(fields, strings.Split(query, "&")) {
		key, value, _ := strings.Cut(field, "=")
		take(key, value)
	}
	if !o.Has("--input") {
		return
	}
	body := gjson.Parse(s.read(o.Value("--input")))
	if body.IsArray() && strings.HasSuffix(endpoint, "/labels") {
		body = gjson.Parse(`{"labels":` + body.Raw + "}")
	}
	for key, value := range body.ForEach {
		for _, item := range value.Array() {
			take(key.Str, item.Str, item.Get("name").Str)
		}
	}
}

// checkQuickActions looks for the lines of a text on GitLab that set labels.
func (s *shell) checkQuickActions(texts ...string) {
	for line := range strings.Lines(strings.Join(texts, "\n")) {
		if words := splitQuoted(line); len(words) > 1 && among(words[0], "/label /labels /relabel") {
			s.setLabels(words[1:]...)
		}
	}
}

const pushOptionKey = "push.pushoption"

// checkPushOptions looks at the options, given or set, with which a push labels a merge request on GitLab.
func (s *shell) checkPushOptions(options, settings []string) {
	for _, setting := range settings {
		if key, value, _ := strings.Cut(setting, "="); strings.EqualFold(key, pushOptionKey) {
			options = append(options, value)
		}
	}
	for _, option := range options {
		switch key, value, _ := strings.Cut(option, "="); key {
		case "merge_request.label", "mr.label":
			s.setLabels(value)
		case "merge_request.description", "mr.description":
			s.checkQuickActions(strings.ReplaceAll(value, `\n`, "\n"))
		}
	}
}
