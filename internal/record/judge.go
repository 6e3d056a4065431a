package record

import "strings"

func flagged(text string) bool {
	denied := false
	for _, word := range wordsOf(text) {
		denied = denied || negates(word)
		if !denied && (strings.HasPrefix(word, "conflict") || strings.HasPrefix(word, "contradict") || strings.HasPrefix(word, "violat")) {
			return true
		}
	}
	return false
}

func (r *reader) judge(rec *Record, parts []part) {
	for _, p := range parts {
		if p.unfilled() {
			continue
		}
		for sentence := range strings.SplitSeq(p.value(), ". ") {
			if r.judged++; flagged(sentence) {
				rec.Halt, rec.Because = HaltContradiction, excerpt(sentence)
				return
			}
		}
	}
	action := strings.ToLower(rec.Fields[FieldActionTaken])
	if strings.Contains(action, "paused") || strings.Contains(action, "waiting") || strings.Contains(action, "halted") {
		rec.Halt, rec.Because = HaltReview, excerpt(rec.Fields[FieldActionTaken])
	}
}
