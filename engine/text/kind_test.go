package text

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"
	"unicode/utf8"
)

// checkNormalForm checks that expected and each of spellings normalize to expected.
func checkNormalForm(t *testing.T, kind Kind, expected string, parseSynonyms ...string) {
	t.Helper()
	for _, spelling := range append(parseSynonyms, expected) {
		checkCases(t, normalizeAs(kind), spelling, expected)
	}
}

func TestName(t *testing.T) {
	checkNormalForm(t, Name, "ana reyes", "Dr. Ana Reyes", "REYES, Ana", "Ana Reyes, M.D.", "Prof. Dr. Ana Reyes Ph.D.", "Reyes, Ms Ana, PhD",
		"Ana Reyes, Ph.D.", "Dr. Reyes, Ana", "Reyes, Ana, Ph.D.", "Mr and Mrs Ana Reyes")
	checkNormalForm(t, Name, "luis reyes jr", "Luis Reyes, Jr.", "Reyes, Luis Jr", "Reyes Jr., Luis", "Reyes, Luis, Junior")
	checkNormalForm(t, Name, "sean obrien", "Seán O’Brien", "Sean O'Brien")
	checkNormalForm(t, Name, "김철수", "김 철 수", "김철수님", "김철수 고객님", "김, 철수", "김 철수 과장", "김철수씨")
	checkCases(t, normalizeAs(Name), "김꽃님", "김꽃님", "이준 님", "이준", "김 과장", "김과장", "Lord", "lord", "Lord, Tim", "tim lord",
		"Junior", "junior", "Md Karim", "md karim", "Ito, Lee, Park", "ito lee park", "王, 小明", "王小明", ",", "")
}

func TestCompany(t *testing.T) {
	checkNormalForm(t, Company, "한빛상사", "주식회사 한빛상사", "㈜한빛상사", "(주) 한빛 상사", "한빛상사주식회사", "한빛상사（주）", "(유)한빛상사", "주)한빛상사")
	checkNormalForm(t, Company, "acme", "ACME, Inc.", "The Acme Company", "Acme Co.,Ltd.", "Acme GmbH & Co. KG", "Acme S.p.A.", "Acme A/S",
		"Acme Sp. z o.o.", "Acme S.A. de C.V.", "ACME CORP /DE/", "Acme Pvt. Ltd.", "Acme L.L.C.", "Acme and Company", "Acme株式会社", "Acme™")
	checkNormalForm(t, Company, "에이치비화학", "HB화학", "(주)HB 화학", "주식회사HB화학 Co., Ltd.")
	checkNormalForm(t, Company, "smith sons international", "Smith & Sons Int'l", "Smith and Sons International Ltd")
	checkCases(t, normalizeAs(Company), "Acme U.S.A.", "acme usa", "Fund I, L.P.", "fund i", "Sunrise Spa", "sunrise spa", "주식회사", "주식회사",
		"The Limited", "limited", "Inc.", "inc", "유 정 식당(광주)", "유정식당광주", "Co-op Foods", "co op foods", "McDonald's Corp", "mcdonalds")
}

func TestHasLegalForm(t *testing.T) {
	for s, expected := range map[string]bool{"Acme Inc.": true, "㈜한빛": true, "한빛(주)": true, "한빛주식회사": true, "유 정": false, "Ana Reyes": false} {
		if actual := HasLegalForm(s); actual != expected {
			t.Errorf("HasLegalForm(%q) = %v, expected %v", s, actual, expected)
		}
	}
}

func TestAddress(t *testing.T) {
	checkNormalForm(t, Address, "12 n main st 4b", "12 North Main Street, Apt. 4B", "12 N. Main St #4B", "12 n main st, Unit 4b")
	checkNormalForm(t, Address, "po box 7 salem or 97301", "P.O. Box 7, Salem, Oregon 97301", "Post Office Box 7 Salem OR 97301")
	checkNormalForm(t, Address, "5 st johns rd nw", "5 Saint John's Road N.W.", "5 St. Johns Rd North West")
	checkNormalForm(t, Address, "서울", "서울특별시", "서울시", "Seoul", "SEOUL-SI")
	checkNormalForm(t, Address, "경기 수원시 영통구", "경기도 수원시영통구", "경기도수원시영통구", "Gyeonggi-do Suwon-si Yeongtong-gu")
	checkNormalForm(t, Address, "테헤란로 12길 34 101 203", "테헤란로12길34, 101동 203호", "테헤란로 12길 34 101-203", "테헤란로12길 34 101동203호")
	checkNormalForm(t, Address, "역삼 1동 12 3", "역삼제1동 12-3번지", "역삼1동 12번지 3호", "역삼 제1동 12-3")
	checkNormalForm(t, Address, "홍제 2동", "홍제2동", "홍제제2동")
	checkNormalForm(t, Address, "성수 1가 2동", "성수1가제2동")
	checkNormalForm(t, Address, "세종 도담동", "세종특별자치시 세종시 도담동")
	checkCases(t, normalizeAs(Address), "광주시 북구", "광주 북구", "경기도 광주시 오포읍", "경기 광주시 오포읍", "서울시청", "서울시청", "부산진구", "부산진구",
		"9 W Washington", "9 w washington", "Albany, New York", "albany ny", "New York", "new york", "Flat Rock Road", "flat rock rd")
}

func TestPhone(t *testing.T) {
	checkNormalForm(t, Phone, "01012345678", "010-1234-5678", "+82 10 1234 5678", "+82 (0)10-1234-5678", "82-10-1234-5678", "0082 10 1234 5678",
		"1012345678", "1012345678.0", "０１０ １２３４ ５６７８", "휴대폰: 010.1234.5678 (본인)",
		"010-1234-5678 / 010-0000-1111", "010-1234-5678, 02-000-1111", "010-1234-5678~9", "010-1234-5678 #12", "010/1234/5678")
	checkNormalForm(t, Phone, "15880000", "1588-0000", "+82 1588-0000")
	checkNormalForm(t, Phone, "4155550100", "(415) 555-0100", "+1 415 555 0100", "1-415-555-0100", "415.555.0100 ext. 12", "tel:4155550100x3")
	checkNormalForm(t, Phone, "442079460958", "+44 20 7946 0958", "+44 (0)20 7946 0958", "0044 (0)20 7946 0958")
	checkCases(t, normalizeAs(Phone), "n/a", "", "000-000-0000", "", "(828) 555-0100", "8285550100", "1-800-FLOWERS", "1 800 flowers",
		"+82", "82")
}

func TestCompactDate(t *testing.T) {
	checkNormalForm(t, Date, "2024-03-15", "20240315", "20240315.0", "20240315103000")
	checkCases(t, normalizeAs(Date), "20241315103000", "20241315103000")
}

func TestEmail(t *testing.T) {
	checkNormalForm(t, Email, "ana.reyes@example.com", " Ana.Reyes@Example.COM ", "Ana <ana.reyes+shop@example.com>", "mailto:ana.reyes@example.com;",
		"ａｎａ.reyes＠example.com\u200b")
	checkNormalForm(t, Email, "anareyes@gmail.com", "ana.reyes@googlemail.com", "Ana.Reyes+1@gmail.com")
	checkCases(t, normalizeAs(Email), "N/A", "n a", "@", "", "a+b@x.example, a+c@x.example", "a b x example a c x example")
}

func TestDate(t *testing.T) {
	checkNormalForm(t, Date, "2024-03-25", "2024/3/25", "20240325", "2024년 3월 25일 (월)", "2024. 3. 25.", "25/03/2024", "3/25/2024", "25-MAR-2024",
		"Monday, March 25th, 2024", "25Mar2024", "2024-03-25T23:10:00+09:00", "2024年3月25日", "3/25/2024 1:05 PM")
	checkCases(t, normalizeAs(Date), "01/02/2024", "01 02 2024", "02/02/2024", "2024-02-02", "1 Feb 2024", "2024-02-01", "Feb 1 2024", "2024-02-01",
		"25/03/24", "25 03 24", "2023-02-29", "2023 02 29", "0000-00-00", "0000 00 00", "2024-03", "2024 03", "2024-03-25-7", "2024 03 25 7",
		"May June 2024", "may june 2024")
	for order, expected := range map[DateOrder]time.Month{DayFirst: time.February, MonthFirst: time.January} {
		if date, ok := ParseDate("01/02/2024", order); !ok || date.Month() != expected {
			t.Errorf("ParseDate with order %d = %v, %t; expected a date in %v", order, date, ok, expected)
		}
	}
	for s, expected := range map[string]DateOrder{
		"25/12/2024": DayFirst, "12/25/2024": MonthFirst, "1/25/2024": MonthFirst,
		"01/02/2024": UnknownOrder, "2024-12-25": UnknownOrder, "25 Dec 2024": UnknownOrder,
	} {
		if actual := InferDateOrder(s); actual != expected {
			t.Errorf("%s has order %d, expected %d", s, actual, expected)
		}
	}
}

func TestRecognition(t *testing.T) {
	recognize := func(s string) string {
		var kinds []string
		for _, test := range []struct {
			kind    string
			matches func(string) bool
		}{{"date", IsDate}, {"phone", IsPhone}, {"email", IsEmail}, {"hangul", HasHangul}} {
			if test.matches(s) {
				kinds = append(kinds, test.kind)
			}
		}
		return strings.Join(kinds, " ")
	}
	checkCases(t, recognize, "01/02/2024", "date", "19590124", "date", "2024년 1월 2일", "date hangul", "a@b.example", "email", "me @ 5.30", "",
		"(415) 555-0100", "phone", "01012345678", "phone", "02-123-4567", "phone", "555-0100 x12", "phone", "+33 1 23 45 67 89", "phone",
		"123-45-6789", "", "60622-1234", "", "12345.6789", "", "4155550100", "", "900101-1234567", "", "", "")
}

// TestKindsOnRandomText checks that every kind preserves the content of dst and appends well-formed
// text, for any capacity of dst.
func TestKindsOnRandomText(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	fragments := strings.Split("dr|jr|phd|ph d|cfp|-|555|,|.|'| | | |inc|the|s.a.|(주)|님|서울|시|강남구|제|1|동|호|apt|ohio|12345|+82|(0)|00|@|<|/|mar|2024|:|gmail.com|googlemail.com|_", "|")
	for range 10_000 {
		s := ""
		for range random.IntN(8) {
			if s += fragments[random.IntN(len(fragments))]; random.IntN(8) == 0 {
				s += randomText(random)
			}
		}
		checkKinds(t, s, random.IntN(200))
	}
}

func checkKinds(t *testing.T, s string, capacity int) {
	if actual, expected := Normalize(s, Name), string(appendNameByRules(nil, s)); actual != expected {
		t.Fatalf("the name %+q has the key %q, expected %q as without the fast path", s, actual, expected)
	}
	if actual, expected := Normalize(s, Phone), string(appendPhoneByRules(nil, s, nil)); actual != expected {
		t.Fatalf("the phone %+q has the key %q, expected %q as without the fast path", s, actual, expected)
	}
	for _, email := range []string{s, s + "@example.com", "ana" + s, "a.b@" + s} {
		if actual, expected := Normalize(email, Email), string(appendEmailByRules(nil, email)); actual != expected {
			t.Fatalf("the email address %+q has the key %q, expected %q as without the fast path", email, actual, expected)
		}
	}
	for kind := range Kind(len(kindNames)) {
		expected := Normalize(s, kind)
		actual := string(AppendNormalized(append(make([]byte, 0, capacity), "서울 "...), s, kind))
		if actual != "서울 "+expected || !utf8.ValidString(expected) || strings.Contains(expected, "  ") || strings.Trim(expected, " ") != expected {
			t.Fatalf("%+q as %s: Normalize returned %q and AppendNormalized %q; expected the same trimmed, single-spaced UTF-8 after the prefix", s, kind, expected, actual)
		}
	}
}
