package text

import (
	"strconv"
	"strings"
	"sync"

	"kinjoin/engine/ascii"
	"kinjoin/engine/view"
)

// koreanProvinces omits 광주시 and 제주시, which are cities within a province.
const koreanProvinces = `서울/서울시/서울특별시/seoul/seoul_si 부산/부산시/부산광역시/부산직할시/busan/busan_si/pusan
	대구/대구시/대구광역시/대구직할시/daegu/daegu_si/taegu 인천/인천시/인천광역시/인천직할시/incheon/incheon_si/inchon
	광주/광주광역시/광주직할시/gwangju/kwangju 대전/대전시/대전광역시/대전직할시/daejeon/daejeon_si/taejon
	울산/울산시/울산광역시/ulsan/ulsan_si 세종/세종시/세종특별자치시/sejong/sejong_si
	경기/경기도/gyeonggi/gyeonggido/gyeonggi_do/kyonggi/kyonggi_do/kyunggi/kyunggi_do
	강원/강원도/강원특별자치도/gangwon/gangwondo/gangwon_do/kangwon/kangwon_do
	충북/충청북도/north_chungcheong/chungbuk/chungcheongbukdo/chungcheongbuk_do 충남/충청남도/south_chungcheong/chungnam/chungcheongnamdo/chungcheongnam_do
	전북/전라북도/north_jeolla/전북특별자치도/jeonbuk/jeollabukdo/jeollabuk_do 전남/전라남도/south_jeolla/jeonnam/jeollanamdo/jeollanam_do
	경북/경상북도/north_gyeongsang/gyeongbuk/gyeongsangbukdo/gyeongsangbuk_do 경남/경상남도/south_gyeongsang/gyeongnam/gyeongsangnamdo/gyeongsangnam_do
	제주/제주도/제주특별자치도/jeju/jejudo/jeju_do/cheju
	전남광주/전남광주시/전남광주특별시/전남광주통합특별시/광주특별시/jeonnam_gwangju`

// koreanDistricts lists the cities, counties and districts by their last syllable.
var koreanDistricts = map[string]string{
	"시": `수원 성남 의정부 안양 부천 광명 평택 동두천 안산 고양 과천 구리 남양주 오산 시흥 군포 의왕 하남 용인 파주 이천 안성 김포 화성
		광주 양주 포천 여주 춘천 원주 강릉 동해 태백 속초 삼척 청주 충주 제천 천안 공주 보령 아산 서산 논산 계룡 당진 전주 군산 익산
		정읍 남원 김제 목포 여수 순천 나주 광양 포항 경주 김천 안동 구미 영주 영천 상주 문경 경산 창원 진주 통영 사천 김해 밀양 거제
		양산 제주 서귀포`,
	"군": `기장 달성 군위 강화 옹진 울주 연천 가평 양평 홍천 횡성 영월 평창 정선 철원 화천 양구 인제 고성 양양 보은 옥천 영동 증평 진천
		괴산 음성 단양 금산 부여 서천 청양 홍성 예산 태안 완주 진안 무주 장수 임실 순창 고창 부안 담양 곡성 구례 고흥 보성 화순 장흥
		강진 해남 영암 무안 함평 영광 장성 완도 진도 신안 의성 청송 영양 영덕 청도 고령 성주 칠곡 예천 봉화 울진 울릉 의령 함안 창녕
		남해 하동 산청 함양 거창 합천`,
	"구": `중 동 서 남 북 종로 용산 성동 광진 동대문 중랑 성북 강북 도봉 노원 은평 서대문 마포 양천 강서 구로 금천 영등포 동작 관악 서초
		강남 송파 강동 영도 부산진 동래 해운대 사하 금정 연제 수영 사상 수성 달서 미추홀 연수 남동 부평 계양 광산 유성 대덕 장안 권선
		팔달 영통 수정 중원 분당 만안 동안 원미 소사 오정 상록 단원 덕양 일산동 일산서 처인 기흥 수지 상당 서원 흥덕 청원 동남 서북
		완산 덕진 의창 성산 마산합포 마산회원 진해 제물포 영종 검단 서해 만세 효행 병점 동탄`,
}

const (
	// promotedCounties have become cities of the same name.
	promotedCounties = `여주 당진 포천 양주 화성 광주 김포 안성 이천 용인 파주 논산 양산`
	// mergedDistricts lists each current name with its former ones.
	mergedDistricts = `제주시/북제주군 서귀포시/남제주군 청주시/청원군`
)

// renamedDistricts holds pairs of a former name and the current one, where the name alone is
// ambiguous or the province has changed. Addresses in English list the district first.
var renamedDistricts = [...][2]string{
	{"인천 남구 ", "인천 미추홀구 "}, {"남구 인천 ", "미추홀구 인천 "}, {"경북 군위군 ", "대구 군위군 "}, {"군위군 경북 ", "군위군 대구 "},
	{"인천 서해구 ", "인천 서구 "}, {"서해구 인천 ", "서구 인천 "}, // 서구 stays the key, since it has existed longer than 서해구.
	{"충남 연기군 ", "세종 "}, {"경남 진해시 ", "경남 창원시 진해구 "},
}

// koreanRegions maps each Hangul or Latin spelling of a province or district to its canonical
// Hangul name.
var koreanRegions = sync.OnceValue(func() *synonyms {
	regions := parseSynonyms(koreanProvinces + " " + mergedDistricts)
	for stem := range strings.FieldsSeq(promotedCounties) {
		regions.add(stem+"군", stem+"시")
	}
	for suffix, stems := range koreanDistricts {
		for stem := range strings.FieldsSeq(stems) {
			regions.add(stem+suffix, stem+suffix)
			regions.add(string(AppendRomanized(nil, stem+" "+suffix)), stem+suffix)
		}
	}
	return regions
})

// trimRegionDesignator removes the English words that may follow the name of a province, as in
// Jeonbuk State and Busan Metropolitan City.
func trimRegionDesignator(words string) string {
	for _, designator := range [...]string{"integrated", "special", "self", "governing", "metropolitan", "city", "province", "state"} {
		if word, rest := CutFirstWord(words); word == designator {
			words = rest
		}
	}
	return words
}

// renamedWords holds the words that renameDistricts looks for.
var renamedWords = func() *synonyms {
	words := "전남광주 "
	for _, names := range renamedDistricts {
		words += names[0]
	}
	return parseSynonyms(words)
}()

// renameDistricts replaces the former names of districts in the address dst[from:].
func renameDistricts(dst []byte, from int) []byte {
	address := view.String(dst[from:])
	for rest, word := address, ""; !renamedWords.has(word); word, rest = CutFirstWord(rest) {
		if rest == "" {
			return dst
		}
	}
	// The merged province keeps the keys of its two parts. Only the former Gwangju has districts (구).
	if before, after, found := strings.Cut(address, "전남광주 "); found {
		district, _ := CutFirstWord(after)
		if !IsKoreanRegion(district) {
			_, district = cutLastWord(strings.TrimSuffix(before, " "))
		}
		if strings.HasSuffix(district, "구") {
			return append(dst[:from], before+"광주 "+after...)
		} else if IsKoreanRegion(district) {
			return append(dst[:from], before+"전남 "+after...)
		}
	}
	for _, names := range renamedDistricts {
		if index := strings.Index(address, names[0]); index == 0 || index > 0 && address[index-1] == ' ' {
			return append(dst[:from+index], names[1]+address[index+len(names[0]):]...)
		}
	}
	return dst
}

// A koreanAddressWriter appends the non-ASCII words of the address that starts at dst[from].
type koreanAddressWriter struct {
	from int
	// isAfterLabel is true if the latest number had a suffix such as 번지 or 동, which was removed.
	isAfterLabel bool
	hasRegion    bool
}

// appendWord appends word, split before each number, so that 테헤란로12길34 equals 테헤란로 12길 34. rest
// holds the following words.
func (w *koreanAddressWriter) appendWord(dst []byte, word, rest string) []byte {
	for word = convertChomeNumeral(word); word != ""; {
		digitCount := ascii.CountLeadingDigits(word)
		end := digitCount
		for end < len(word) && !ascii.IsDigit(word[end]) {
			end++
		}
		segment := word[:end]
		word = word[end:]
		if word != "" && segment != "홍제" && segment != "거제" { // 역삼제1동 equals 역삼1동, but 제 is part of these two names.
			segment = strings.TrimSuffix(segment, "제")
		}
		if digitCount > 0 {
			dst = w.appendNumber(dst, segment, digitCount)
		} else {
			dst, w.isAfterLabel, w.hasRegion = appendPlaceName(dst, w.from, segment, rest), segment == "번지", true
		}
	}
	return dst
}

// appendNumber appends segment without the suffix after its digitCount digits, so that 12번지 3호 equals
// 12-3 and 101동 203호 equals 101-203. 동 after a small number names a neighborhood and stays. 호 stays
// directly after a building number, where it distinguishes unit 3 of building 12 from building 12-3.
func (w *koreanAddressWriter) appendNumber(dst []byte, segment string, digitCount int) []byte {
	isRemoved := false
	switch segment[digitCount:] {
	case "번지", "의", "丁目", "番地", "番地の", "番", "号", "の", "ー":
		isRemoved = true
	case "동":
		isRemoved = digitCount >= 3
	case "호":
		before, last := cutLastWord(strings.TrimSuffix(view.String(dst[w.from:]), " "))
		_, name := cutLastWord(before)
		isRemoved = w.isAfterLabel || !hasOnlyDigits(last) || hasOnlyDigits(name) || !strings.ContainsAny(name[max(0, len(name)-syllableBytes):], "로길동가리")
	}
	if w.isAfterLabel = isRemoved; isRemoved {
		segment = segment[:digitCount]
	}
	return appendWord(dst, segment)
}

// convertChomeNumeral replaces the numeral of a Japanese block with digits: 四丁目 becomes 4丁目.
func convertChomeNumeral(word string) string {
	const numerals = "一二三四五六七八九"
	if strings.IndexByte(word, "丁"[0]) < 0 {
		return word
	}
	before, after, found := strings.Cut(word, "丁目")
	if !found {
		return word
	}
	name := strings.TrimRight(before, numerals+"十")
	number := 0
	for _, numeral := range before[len(name):] {
		if numeral == '十' {
			number = max(number%10, 1) * 10
		} else {
			number = number - number%10 + strings.IndexRune(numerals, numeral)/len("一") + 1
		}
	}
	if number == 0 {
		return word
	}
	return name + strconv.Itoa(number) + "丁目" + after
}

func appendPlaceName(dst []byte, from int, word, rest string) []byte {
	word = strings.TrimSuffix(strings.TrimSuffix(word, "아파트"), "apt")
	if word == "" || word == "번지" {
		return dst
	}
	if word == "광주시" {
		if next, _ := CutFirstWord(rest); strings.HasSuffix(next, "구") {
			word = "광주" // Only the metropolitan city has districts.
		}
	}
	return appendRegions(dst, from, word)
}

// appendRegions appends the canonical name of the region word. It splits concatenated regions
// (수원시영통구) and omits a repeated one (세종특별자치시 세종시). Any other word is appended unchanged.
func appendRegions(dst []byte, from int, word string) []byte {
	const maxRegionLength = len("전남광주통합특별시")
	regions := koreanRegions()
	if region := regions.get(word); region != "" {
		if _, last := cutLastWord(strings.TrimSuffix(view.String(dst[from:]), " ")); last == region {
			return dst
		}
		return appendWord(dst, region)
	}
	if strings.HasSuffix(word, "구") || strings.HasSuffix(word, "시") || strings.HasSuffix(word, "군") {
		for split := min(maxRegionLength, len(word)-2*syllableBytes); split >= 2*syllableBytes; split -= syllableBytes {
			if region := regions.get(word[:split]); region != "" && len(word) <= 3*maxRegionLength {
				return appendRegions(appendWord(dst, region), from, word[split:])
			}
		}
	}
	return appendWord(dst, word)
}
