package record

import (
	"slices"
	"strings"
	"unicode"
)

// weigh sets what a record's evidence shows. A stated verdict wins over what the prose reports.
func (rec *Record) weigh(evidence string) {
	rec.Checkable = checkable(evidence)
	stated := rec.Fields[FieldVerdict]
	switch rec.Verdict = verdictOf(stated); {
	case rec.Verdict != "":
	case slices.ContainsFunc(wordsOf(stated), func(word string) bool { return hedges[word] }):
		// A pass with a condition must not open a gate.
		rec.Verdict = Fail
	default:
		rec.Verdict = outcome(evidence)
	}
}

// Unproven reports whether the record offers evidence that cannot count: it reports no failure, and holds nothing to check.
func (rec Record) Unproven() bool {
	offers := rec.Kind == Evidence || rec.Kind == Handoff && rec.Fields[FieldEvidence] != ""
	return offers && !rec.Checkable && rec.Verdict != Fail
}

var programs = set("go, make, npm, npx, pnpm, yarn, bun, deno, node, pytest, python, python3, tox, uv, cargo, mvn, gradle, gradlew, dotnet, bundle, rspec, rake, mix, swift, xcodebuild, docker, kubectl, terraform, curl, git, gh, bazel, just, jest, vitest, phpunit, ctest, bash, sh, heed")

var subcommands = set("test, run, build, vet, check, lint, verify, ci, exec, plan, bench")

// checkable reports whether a text holds a link, commit, pull request or command.
func checkable(text string) bool {
	if strings.Contains(text, "https://") || strings.Contains(text, "http://") || len(Refs(text)) > 0 || len(pulls(text)) > 0 {
		return true
	}
	for i, span := range strings.Split(text, "`") {
		program, arguments, _ := strings.Cut(span, " ")
		if i%2 == 1 && (programs[program] || strings.HasPrefix(program, "./") || program == strings.ToLower(program) && strings.ContainsAny(arguments, "-/")) {
			return true
		}
	}
	previous := ""
	for word := range strings.FieldsSeq(text) {
		word = strings.Trim(word, "`.,;:()[]")
		command := programs[previous] && (subcommands[word] || strings.HasPrefix(word, "-") || strings.Contains(word, "/")) || previous == "$" && word != "" && !unicode.IsDigit(rune(word[0]))
		if command || word == "pytest" || isCommit(word) {
			return true
		}
		previous = word
	}
	return false
}

func isCommit(word string) bool {
	return len(word) >= 7 && len(word) <= 40 && strings.Trim(word, "0123456789abcdef") == "" &&
		strings.ContainsAny(word, "0123456789") && strings.ContainsAny(word, "abcdef")
}

var (
	failures = set("fail, failed, fails, failing, failure, failures, red, broken")
	// excuses mark a failure as past, intended or the thing under test.
	excuses = set("previously, before, fixed, fixes, expected, correctly, should, when, if, used, reproduced, reproduces, covers, added, adds")
	// laterExcuses do so from after it: "failed before the fix", "fails as it should".
	laterExcuses = set("previously, before, fixed, as, without")
	results      = set("test, tests, check, checks, build, ci, suite, run, job, lint, spec, specs, case, cases, e2e, still, is, are, were, it, result, verdict, pipeline, criterion")
)

// outcome reads whether evidence reports a failure, or else a success.
func outcome(evidence string) Verdict {
	var verdict Verdict
	for _, clause := range strings.FieldsFunc(evidence, func(c rune) bool { return c == '\n' || c == ';' || c == ',' }) {
		words := wordsOf(withoutCode(clause, " run "))
		if strings.ContainsAny(clause, "❌✗✘") {
			return Fail
		}
		excused := false
		for i, word := range words {
			before := words[max(i-3, 0):i]
			denied := slices.ContainsFunc(before, func(word string) bool { return negates(word) || word == "zero" || word == "none" || word == "nothing" })
			excused = excused || excuses[word] || failures[word] && i+1 < len(words) && laterExcuses[words[i+1]]
			switch {
			case passWords[word] && denied && i > 0 && negates(words[i-1]):
				return Fail
			case passWords[word]:
				verdict = Pass
			case !failures[word] || denied || excused || i > 0 && words[i-1] == "0" || i+1 < len(words) && words[i+1] == "0":
			case i == 0 && (len(words) == 1 || word == "fail" || results[words[1]] || unicode.IsDigit(rune(words[1][0]))), i == len(words)-1 && word != "failure":
				return Fail
			case i > 0 && (results[words[i-1]] || unicode.IsDigit(rune(words[i-1][0]))):
				return Fail
			}
		}
	}
	return verdict
}
