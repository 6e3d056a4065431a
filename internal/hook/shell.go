package hook

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// unknown stands in a word for whatever only running the script would tell.
const unknown = "\x00"

// script adds what a shell script would do to a call.
type script struct {
	call *Call
	dir  string
}

// read judges every command in a script, those in pipes, loops and substitutions too.
func (s *script) read(text string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		s.call.Acts = true
		return
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Subshell:
			inner := *s
			for _, statement := range node.Stmts {
				inner.read(text[statement.Pos().Offset():statement.End().Offset()])
			}
			return false
		case *syntax.Redirect:
			s.redirect(node)
		case *syntax.CallExpr:
			var words []string
			for _, word := range node.Args {
				words = append(words, literal(word.Parts))
			}
			if s.command(words); len(words) > 0 && words[0] == "apply_patch" {
				s.writes(patched(text)...)
			}
		}
		return true
	})
}

// literal is a word without its quotes.
func literal(parts []syntax.WordPart) (word string) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			word += part.Value
		case *syntax.SglQuoted:
			word += part.Value
		case *syntax.DblQuoted:
			word += literal(part.Parts)
		default:
			word += unknown
		}
	}
	return word
}

func (s *script) redirect(r *syntax.Redirect) {
	switch target := literal(r.Word.Parts); r.Op {
	case syntax.RdrIn, syntax.DplIn, syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc:
	default:
		if r.Op != syntax.DplOut || strings.Trim(target, "0123456789-") != "" {
			s.writes(target)
		}
	}
}

func (s *script) writes(files ...string) {
	for _, file := range files {
		switch file = within(s.dir, file); {
		case among(file, "/dev/null /dev/stdout /dev/stderr"):
		case strings.ContainsAny(file, unknown+"~{\\"):
			s.call.Acts = true
		default:
			s.call.Files = append(s.call.Files, file)
		}
	}
}

// readers change nothing, whatever their arguments.
const readers = `: [ test true false echo printf pwd ls cat tac nl head tail wc grep egrep fgrep rg ag jq cut tr column diff cmp comm
	stat file du df tree basename dirname realpath readlink which type whoami id uname hostname date printenv sleep seq ps less more
	md5sum sha1sum sha256sum od read set exit popd get-content get-childitem get-location select-string select-object write-output`

func (s *script) command(words []string) {
	if len(words) == 0 {
		return
	}
	name, args := strings.TrimSuffix(strings.ToLower(path.Base(words[0])), ".exe"), words[1:]
	operands := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return strings.HasPrefix(arg, "-") })
	harmless := among(name, readers)
	switch name {
	case "cd", "pushd":
		s.dir, harmless = within(s.dir, append(operands, unknown)[0]), true
	case "sh", "bash", "zsh", "dash":
		if harmless = len(args) > 1 && strings.HasSuffix(args[0], "c") && !strings.Contains(args[1], unknown); harmless {
			inner := *s
			inner.read(args[1])
		}
	case "env", "command", "nice", "timeout", "xargs":
		// What follows its options, numbers and assignments is a command of its own.
		start := slices.IndexFunc(args, func(arg string) bool {
			return arg != "" && !strings.ContainsAny(arg[:1], "-0123456789{") && !strings.Contains(arg, "=")
		})
		if harmless = true; start >= 0 && (name != "command" || !option(args, "-v")) {
			s.command(slices.Concat(args[start:], map[bool][]string{true: {unknown}}[name == "xargs"]))
		}
	case "tee", "touch", "rm", "mv":
		s.writes(operands...)
		harmless = true
	case "cp":
		s.writes(operands[max(0, len(operands)-1):]...)
		harmless = true
	case "sed":
		if harmless = !option(args, "-i --in-place"); !harmless && !option(args, "-f") {
			operands = slices.DeleteFunc(operands, func(operand string) bool { return operand == "" })
			scripts := max(1, len(args)-len(slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "-e" })))
			s.writes(operands[min(scripts, len(operands)):]...)
		}
	case "sort":
		harmless = !option(args, "-o --output")
	case "uniq":
		harmless = len(operands) < 2
	case "awk":
		harmless = !slices.ContainsFunc(args, func(arg string) bool {
			return strings.Contains(arg, "system") || strings.Contains(arg, `> "`) || arg == "inplace"
		})
	case "find":
		harmless = !slices.ContainsFunc(args, func(arg string) bool { return among(arg, "-delete -exec -execdir -ok -okdir -fprint -fprintf -fls") })
	case "mktemp":
		harmless = true
	case "heed":
		harmless = len(operands) == 0 || !among(operands[0], "init export serve backup")
	case "git":
		harmless = gitReads(args)
	case "gh":
		harmless = ghReadsOrReports(args, operands)
	}
	// A script of the clone's may ignore its arguments, so only a program on the path is trusted to answer these.
	asks := len(args) == 1 && !strings.ContainsAny(words[0], "/"+unknown) && (among(args[0], "--version --help") || name == "go" && among(args[0], "version env"))
	s.call.Acts = s.call.Acts || !harmless && !asks
}

// option reports whether args hold one of some options, in any of the usual spellings.
func option(args []string, names string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		long, _, _ := strings.Cut(arg, "=")
		short := strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--")
		return among(long, names) || short && strings.ContainsFunc(arg[1:], func(r rune) bool { return among("-"+string(r), names) })
	})
}

// gitReads also passes a change of branch, which is how an agent names its task or leaves a halted one.
func gitReads(args []string) bool {
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		args = args[min(len(args), map[bool]int{true: 2, false: 1}[among(args[0], "-C -c")]):]
	}
	if len(args) == 0 {
		return true
	}
	switch verb, rest := args[0], args[1:]; verb {
	case "switch":
		return !option(rest, "-f -C --force --force-create --discard-changes")
	case "checkout":
		return len(rest) > 0 && rest[0] == "-b"
	case "branch", "tag":
		return !option(rest, "-d -D -m -M -f --delete --move --force") && (verb == "branch" || len(rest) == 0 || option(rest, "-l --list"))
	case "remote", "stash", "worktree", "config", "reflog":
		return len(rest) == 0 && verb != "stash" || len(rest) > 0 && among(rest[0], "-v -l list show get get-url --get --get-all --get-regexp --list")
	default:
		return among(verb, "status log diff show blame grep shortlog describe rev-parse rev-list ls-files ls-tree ls-remote cat-file merge-base check-ignore fetch help version") &&
			!option(rest, "--output")
	}
}

func ghReadsOrReports(args, operands []string) bool {
	if len(operands) == 0 || among(operands[0], "search status help version") {
		return true
	}
	if operands[0] != "api" {
		return slices.ContainsFunc(operands[1:min(3, len(operands))], func(verb string) bool { return among(verb, "view list status diff checks comment watch") })
	}
	method := strings.ToUpper(strings.Join(args, " "))
	if strings.Contains(method, "DELETE") && option(args, "-X --method") {
		return false
	}
	reports := slices.ContainsFunc(operands, func(operand string) bool { return strings.HasSuffix(operand, "/comments") })
	return reports || slices.Contains(args, "GET") || !option(args, "-X -f -F --method --field --raw-field --input")
}
