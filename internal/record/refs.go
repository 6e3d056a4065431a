package record

import (
	"slices"
	"strconv"
	"strings"
)

// mention is a reference where it stands in a text.
type mention struct {
	Ref
	start, end int
	// pull says that it is the address of a pull request.
	pull bool
}

func isNameByte(c byte) bool {
	return c == '-' || c == '_' || c == '.' || c < 0x80 && isWordRune(rune(c))
}

// mentions finds "#4", "GH-4", "owner/repo#4" and the addresses of issues and pull requests.
func mentions(text string) []mention {
	var found []mention
	for start := 0; start < len(text); {
		end := start
		for end < len(text) && (isNameByte(text[end]) || text[end] == '/' || text[end] == '#' || strings.HasPrefix(text[end:], "://")) {
			end++
		}
		if word := text[start:end]; len(word) > 1 && len(word) < 400 && (start == 0 || text[start-1] != '&') {
			if m, ok := mentionOf(strings.Trim(word, "._-")); ok {
				m.start, m.end = start, end
				found = append(found, m)
			} else if strings.HasPrefix(word, "#") && strings.Contains(word, "/#") {
				end = start + strings.IndexByte(word, '/')
				m, ok = mentionOf(text[start:end])
				if m.start, m.end = start, end; ok {
					found = append(found, m)
				}
			}
		}
		start = end + 1
	}
	return found
}

func mentionOf(word string) (m mention, ok bool) {
	var number string
	if _, address, isURL := strings.Cut(word, "://"); isURL {
		address, _, _ = strings.Cut(address, "#")
		path := strings.Split(address, "/")
		if len(path) < 5 || path[3] != "issues" && path[3] != "pull" {
			return m, false
		}
		m.Repo, m.pull, number = path[1]+"/"+path[2], path[3] == "pull", path[4]
	} else if len(word) > 3 && strings.EqualFold(word[:3], "gh-") && !strings.Contains(word, "#") {
		number = word[3:]
	} else if m.Repo, number, ok = strings.Cut(word, "#"); !ok {
		return m, false
	} else if slices.Contains([]string{"pr", "issue", "task"}, strings.ToLower(m.Repo)) {
		m.Repo, m.pull = "", strings.EqualFold(m.Repo, "pr")
	} else if owner, name, _ := strings.Cut(m.Repo, "/"); m.Repo != "" && (owner == "" || name == "" || strings.Contains(name, "/")) {
		return m, false
	}
	m.Number, ok = issueNumber(number)
	return m, ok
}

func issueNumber(digits string) (int, bool) {
	number, err := strconv.ParseUint(digits, 10, 31)
	return int(number), err == nil && number > 0
}

// distinct lists the references that keep accepts, each once.
func distinct(found []mention, keep func(mention) bool) []Ref {
	var refs []Ref
	seen := map[Ref]bool{}
	for _, m := range found {
		if key := (Ref{strings.ToLower(m.Repo), m.Number}); keep(m) && !seen[key] {
			refs, seen[key] = append(refs, m.Ref), true
		}
	}
	return refs
}

// Refs lists every issue or pull request that a text refers to, each once.
func Refs(text string) []Ref {
	return distinct(mentions(text), func(mention) bool { return true })
}

// wordBefore is the lower-case word that introduces a mention.
func wordBefore(text string, m mention) string {
	before := strings.TrimRight(text[max(m.start-40, 0):m.start], " \t:*_`[<(")
	return strings.ToLower(before[strings.LastIndexFunc(before, func(c rune) bool { return c > 0x7f || !isWordRune(c) })+1:])
}

var (
	pullWords    = set("pr, prs, request, pull")
	closingWords = set("close, closes, closed, fix, fixes, fixed, resolve, resolves, resolved")
)

// pulls lists the pull requests that a text names as such.
func pulls(text string) []Ref {
	return distinct(mentions(text), func(m mention) bool { return m.pull || pullWords[wordBefore(text, m)] })
}

// Links lists the tasks that a pull request's description or a commit message links:
// by a closing keyword or "Task:", outside code and HTML comments.
func Links(text string) []Ref {
	// Past a limit the whole text is searched: a link too many only makes the check stricter.
	if lines, limit := readLines(text); limit == "" {
		var own strings.Builder
		for _, l := range lines {
			if l.form == quotation {
				l.text = visible(l.text)
			}
			if l.form != code {
				own.WriteString(withoutCode(l.text, "…"))
				if l.value != "" || l.label != "task" {
					own.WriteByte('\n')
				} else {
					own.WriteString(": ")
				}
			}
		}
		text = own.String()
	}
	listEnd := -1
	return distinct(mentions(text), func(m mention) bool {
		word := wordBefore(text, m)
		lead := strings.TrimRight(text[max(m.start-8, 0):m.start], " *_[")
		task := (word == "task" || word == "tasks") && strings.HasSuffix(lead, ":")
		if task || listEnd >= 0 && m.start-listEnd < 8 && slices.Contains([]string{"", "and", "&"}, strings.Trim(text[listEnd:m.start], " ,")) {
			listEnd = m.end
			return true
		}
		return closingWords[word]
	})
}

// taskRef reads a Task field, where a bare number is enough.
func taskRef(value string) *Ref {
	value = value[:min(len(value), maxChoice)]
	words := wordsOf(value)
	if len(words) > 1 && (words[0] == "issue" || words[0] == "task") {
		words = words[1:]
	}
	if found := mentions(value); len(found) > 0 {
		// "PR #9 for #4" names the task second.
		at := max(slices.IndexFunc(found, func(m mention) bool { return !m.pull && !pullWords[wordBefore(value, m)] }), 0)
		return &found[at].Ref
	}
	if len(words) > 0 {
		if number, ok := issueNumber(words[0]); ok {
			return &Ref{Number: number}
		}
	}
	return nil
}

// targets reads a Resolves field.
func targets(value string) Targets {
	var named Targets
	value = value[:min(len(value), maxChoice)]
	for word := range strings.FieldsFuncSeq(value, func(c rune) bool { return strings.ContainsRune(" \n,;()[]<>`&+", c) }) {
		if lower := strings.ToLower(word); negates(lower) || lower == "except" || lower == "but" {
			break
		}
		if _, id, isLink := strings.Cut(word, "issuecomment-"); isLink {
			if comment, err := strconv.ParseInt(strings.TrimRight(id, "."), 10, 64); err == nil {
				named.Comments = append(named.Comments, comment)
			}
			continue
		}
		for item := range strings.SplitSeq(strings.ToUpper(strings.Trim(word, ".:")), "/") {
			item = strings.TrimPrefix(item, "#")
			number := strings.TrimPrefix(strings.TrimLeft(item, "HDQ"), "-")
			if _, ok := issueNumber(number); ok && !strings.Contains(word, "://") && len(item)-len(number) <= 2 {
				named.Items = append(named.Items, strings.ReplaceAll(item, "-", ""))
			}
		}
	}
	// Beside a numbered item, a bare number is part of a remark: "H1 (criterion 2)".
	bare := func(item string) bool { return item[0] <= '9' }
	if len(named.Comments) > 0 || slices.ContainsFunc(named.Items, func(item string) bool { return !bare(item) }) {
		named.Items = slices.DeleteFunc(named.Items, bare)
	}
	words := wordsOf(value)
	named.All = len(words) > 0 && len(named.Items)+len(named.Comments) == 0 && slices.Contains([]string{"all", "both", "everything"}, words[0]) && !hedged(value) &&
		!slices.Contains(words, "but") && !slices.Contains(words, "except")
	return named
}

// List splits a value into items at lines, bullets, commas and semicolons. What
// stands in braces, brackets or backticks stays together, so globs survive.
func List(value string) []string {
	var items []string
	for text := range strings.Lines(value) {
		text = withoutBullet(strings.TrimSpace(text))
		depth, quoted, start := 0, false, 0
		for i, c := range []byte(text + ",") {
			switch {
			case i == len(text) || depth == 0 && !quoted && (c == ',' || c == ';'):
				items = append(items, listItems(text[start:i])...)
				start = i + 1
			case c == '`':
				quoted = !quoted
			case c == '{' || c == '(' || c == '[':
				depth++
			case c == '}' || c == ')' || c == ']':
				depth = max(depth-1, 0)
			}
		}
	}
	return items
}

// listItems cleans one item. Code spans side by side are an item each.
func listItems(item string) []string {
	item = strings.TrimPrefix(strings.TrimSpace(item), "and ")
	if item != "" && item[0] != '`' {
		return []string{item}
	}
	var items []string
	for i, span := range strings.Split(item, "`") {
		if span = strings.TrimSpace(span); i%2 == 1 && span != "" {
			items = append(items, span)
		}
	}
	return items
}

func withoutBullet(text string) string {
	marker, rest, _ := strings.Cut(text, " ")
	number := strings.TrimRight(marker, ".)")
	if _, numbered := issueNumber(number); rest != "" && (numbered && number != marker || slices.Contains([]string{"-", "*", "+", "•"}, marker)) {
		text = strings.TrimSpace(rest)
	}
	for _, box := range []string{"[ ] ", "[x] ", "[X] "} {
		text = strings.TrimPrefix(text, box)
	}
	return text
}
