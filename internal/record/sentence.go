package record

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// sentence is the unit that is judged. Its words are lower case, with contractions
// spelled out, punctuation as words, and stand-ins for code, quotations and ids.
type sentence struct {
	text  string
	words []string
	// reported says that it tells what the founder said, in which a conflict or a pause is most often the product's.
	reported bool
	// followsApproved says that the sentence before names something approved, which "it" may stand for.
	followsApproved bool
	field           Field
	// steps counts the work done on the whole comment.
	steps *int
}

// Stand-ins, spelled as grammar.go spells them.
const (
	codeWord   = "codespan"
	quoteWord  = "quotation"
	idWord     = "reqid"
	numberWord = "0n"
)

// maxWords is the length past which a run of words is judged in pieces.
const maxWords = 120

var abbreviations = set("e.g, i.e, vs, etc, approx, no, req, sec, cf, incl")

// sentencesOf splits a paragraph into sentences.
func sentencesOf(text string) []string {
	var all []string
	start, quoted := 0, false
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '`' || c == '"' {
			quoted = !quoted && strings.IndexByte(text[i+1:min(i+300, len(text))], c) >= 0
		}
		closing := c == '"' && !quoted && i > 0 && strings.IndexByte(".?!", text[i-1]) >= 0
		if quoted || !closing && c != '.' && c != '?' && c != '!' || i+1 < len(text) && text[i+1] != ' ' {
			continue
		}
		if last := text[strings.LastIndexByte(text[start:i], ' ')+1+start : i]; c != '.' || !abbreviations[last] || last == "no" {
			all, start = append(all, text[start:i+1]), i+1
		}
	}
	if strings.TrimSpace(text[start:]) != "" {
		all = append(all, text[start:])
	}
	return all
}

var spelledOut = map[string][]string{
	"can't": {"can", "not"}, "cant": {"can", "not"}, "cannot": {"can", "not"}, "won't": {"will", "not"}, "wont": {"will", "not"},
	"dont": {"do", "not"}, "doesnt": {"does", "not"}, "didnt": {"did", "not"}, "isnt": {"is", "not"}, "arent": {"are", "not"},
	"havent": {"have", "not"}, "hasnt": {"has", "not"}, "wouldnt": {"would", "not"}, "couldnt": {"could", "not"}, "wasnt": {"was", "not"},
	"im": {"i", "am"}, "ive": {"i", "have"}, "thats": {"that", "is"}, "til": {"until"}, "till": {"until"},
	"w": {"with"}, "tho": {"though"}, "idk": {"do", "not", "know"}, "dunno": {"do", "not", "know"}, "vs": {"versus"}, "b4": {"before"},
}

var clitics = map[string]string{"t": "not", "m": "am", "ve": "have", "ll": "will", "d": "would", "re": "are", "s": "is"}

var shorthand = strings.NewReplacer("’", "'", " w/o ", " without ")

// tokens splits a sentence into words, and returns apart what it quotes.
func tokens(text string) (words, quotations []string) {
	text = shorthand.Replace(withoutCode(text, " "+codeWord+" "))
	for i := 0; i < len(text); {
		c, size := utf8.DecodeRuneInString(text[i:])
		rest := text[i+size:]
		switch {
		case c == '"' || c == '“' || c == '\'' && (i == 0 || text[i-1] == ' '):
			if end := strings.IndexAny(rest[:min(len(rest), 300)], map[bool]string{true: "'", false: "\"”"}[c == '\'']); end >= 0 {
				_, closing := utf8.DecodeRuneInString(rest[end:])
				words, quotations, size = append(words, quoteWord), append(quotations, rest[:end]), size+end+closing
			}
		case isWordRune(c):
			size = wordLength(text[i:])
			words = appendWord(words, text[i:i+size])
		case c == '—' || c == '–' || c == '|' || c == '-' && (strings.HasPrefix(rest, " ") || strings.HasPrefix(rest, "-")):
			words = append(words, "—")
		case c == '=':
			words = append(words, ":")
		case c == '§':
			words = append(words, idWord)
		case c == '≠':
			words = append(words, "contradicts")
		case strings.ContainsRune(",;:()?❌✅", c):
			words = append(words, text[i:i+size])
		}
		i += size
	}
	return words, quotations
}

// wordLength measures a word with its inner hyphens, dots, slashes of a path, and apostrophes.
func wordLength(text string) int {
	for i, c := range text {
		if !isWordRune(c) {
			next, _ := utf8.DecodeRuneInString(text[min(i+1, len(text)):])
			if !strings.ContainsRune("-_.'", c) || !isWordRune(next) {
				return i
			}
		}
	}
	return len(text)
}

func appendWord(words []string, typed string) []string {
	word := strings.ToLower(typed)
	if spelled := spelledOut[word]; spelled != nil {
		return append(words, spelled...)
	}
	stem, clitic, _ := strings.Cut(word, "'")
	switch {
	case clitic == "t":
		return append(words, strings.TrimSuffix(stem, "n"), "not")
	case clitic != "" && (clitic != "s" || slices.Contains([]string{"it", "that", "there", "what", "here", "she", "he", "nothing"}, stem)):
		return append(words, stem, clitics[clitic])
	case isRequirementID(typed[:len(typed)-min(len(typed), len(word)-len(stem))]):
		return append(words, idWord)
	case stem != "0" && stem != "409" && unicode.IsDigit(rune(stem[0])):
		return append(words, numberWord)
	case strings.Contains(stem, ".") && len(stem) > 4:
		return append(words, codeWord)
	case strings.Contains(stem, "-") && !vocabulary[stem]:
		return append(words, strings.Split(stem, "-")...)
	case strings.Contains(stem, "_") && typed == strings.ToUpper(typed):
		return append(words, strings.Split(stem, "_")...)
	}
	return append(words, stem)
}

var (
	idPrefixes    = set("ac, adr, req, fr, nfr, sc, r, rfc, dr")
	notIDPrefixes = set("utf, sha, iso, aes, rsa, gpt, http, tls, ipv, cve, pr, gh, utc, gmt, ec, base, x, h, covid, mp, es, v")
)

// isRequirementID reports whether a word looks like "AC3", "ADR-009" or "SEC-3".
func isRequirementID(word string) bool {
	at := strings.IndexAny(word, "0123456789")
	if at <= 0 || at > 12 {
		return false
	}
	prefix, dashed := strings.CutSuffix(word[:at], "-")
	lower := strings.ToLower(prefix)
	return idPrefixes[lower] || dashed && prefix == strings.ToUpper(prefix) && !notIDPrefixes[lower]
}

// span is a run of words in a sentence.
type span struct{ start, end int }

// clause widens a span to the clause around it.
func (s sentence) clause(at span) span {
	for at.start > 0 && !s.breaksAt(at.start-1) {
		at.start--
	}
	for at.end < len(s.words) && !s.breaksAt(at.end) {
		at.end++
	}
	*s.steps += at.end - at.start
	return at
}

var (
	clauseBreaks = set("but, however, though, although, whereas, while, because, since, so, except, ;, :, —, (, ), ?")
	subjects     = set("i, we, it, this, that, they, there, she, he")
)

// breaksAt reports whether the word at i stands between two clauses. A comma or
// "and" does not where it only joins a list: "no change, risk or conflict".
func (s sentence) breaksAt(i int) bool {
	switch word := s.words[i]; word {
	case ",":
		rest := s.words[i+1 : min(i+6, len(s.words))]
		at := slices.IndexFunc(rest, func(word string) bool { return word == "or" || word == "nor" })
		return at < 0 || subjects[rest[0]]
	case "which":
		return i == 0 || !prepositions[s.words[i-1]] && s.words[i-1] != "in"
	case "and":
		return i+1 < len(s.words) && (subjects[s.words[i+1]] || predicates[s.words[i+1]])
	default:
		return clauseBreaks[word]
	}
}

func (s sentence) all() span { return span{0, len(s.words)} }

// before and after are the parts of a span's clause on either side of it.
func (s sentence) before(at span) span { return span{s.clause(at).start, at.start} }
func (s sentence) after(at span) span  { return span{at.end, s.clause(at).end} }

// last and first keep at most n words of a span.
func (at span) last(n int) span  { return span{max(at.start, at.end-n), at.end} }
func (at span) first(n int) span { return span{at.start, min(at.end, at.start+n)} }

func (at span) empty() bool { return at.start >= at.end }
