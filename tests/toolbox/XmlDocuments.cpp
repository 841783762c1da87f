#include "tests/support/Expectations.h"
#include "tests/support/ScratchFolder.h"

namespace carom::test {

namespace {

Xml::Document parseXml(const std::string& text) {
    Xml::Document document;
    document.readFromString(text);
    return document;
}

std::string asUtf16(std::u16string_view text, bool isBigEndian) {
    std::string bytes;
    for (const char16_t unit : text)
        for (const int shift : {isBigEndian ? 8 : 0, isBigEndian ? 0 : 8})
            bytes += static_cast<char>(unit >> shift);
    return bytes;
}

std::string repeatText(const std::string& text, int count) {
    std::string all;
    for (int i = 0; i < count; ++i) all += text;
    return all;
}

} // namespace

TEST(Xml, ReadsFilesAsEditorsSaveThem) {
    const ScratchFolder folder;
    const std::string
        plain = "<?xml version='1.0'?>\n<arm name='é𝛼'>\n\t<com>1 2\n 3</com>\n</arm>\n",
        crlf = "<?xml version='1.0'?>\r\n<arm name='é𝛼'>\r\n\t<com>1 2\r\n 3</com>\r\n</arm>";
    const std::u16string_view wide = u"\uFEFF<?xml version='1.0' encoding='UTF-16'?>\r\n<arm "
                                     u"name='é𝛼'>\r\n\t<com>1 2\r\n 3</com>\r\n</arm>\r\n";
    for (const std::string& bytes :
         {plain, crlf, "\xEF\xBB\xBF" + crlf, "\n " + plain, asUtf16(wide, false),
          asUtf16(wide, true), asUtf16(wide.substr(1), false)}) {
        const Xml::Document document(folder.write("arm.xml", bytes));
        EXPECT_EQ(document.getRootTag(), "arm");
        EXPECT_EQ(document.getRootElement().getRequiredAttributeValue("name"), "é𝛼");
        EXPECT_EQ(document.getRootElement().getRequiredElementValue("com"), "1 2 3");
        EXPECT_EQ(document.getRootElement().getAllNodes().size(), 1U);
    }
    EXPECT_EQ(parseXml("<?xml version='1.0' encoding='ISO-8859-1'?><a>caf\xE9</a>")
                  .getRootElement()
                  .getValue(),
              "café");
}

TEST(Xml, KeepsWhiteSpaceThatWasEscapedOrQuoted) {
    for (const char* text : {"<a>  x&#10;y&#32; z&lt;\n</a>", "<a><![CDATA[x\ny  z<]]></a>"}) {
        const Xml::Document document = parseXml(text);
        EXPECT_EQ(document.getRootElement().getValue(), "x\ny  z<");
        EXPECT_EQ(parseXml(String(Xml::Document(document))).getRootElement().getValue(),
                  "x\ny  z<");
    }
    EXPECT_FALSE(parseXml("<a>1 <![CDATA[2]]> 3</a>").getRootElement().isValueElement());
}

TEST(Xml, RefusesInputPastItsLimitsAndKeepsWhatItHad) {
    using Xml::Document;
    const auto nested = [](int depth) {
        return repeatText("<a>", depth) + repeatText("</a>", depth);
    };
    Document document = parseXml(nested(Document::MaxDepth));
    EXPECT_ERROR(document.readFromString(nested(Document::MaxDepth + 1)), "256 deep");
    EXPECT_ERROR(document.readFromString(nested(200'000)), "256 deep");
    EXPECT_ERROR(document.readFromFile("/dev/zero"), "32 MiB");
    EXPECT_ERROR(document.readFromString(repeatText("<b c=''/>", Document::MaxNodes / 2 + 1)),
                 "2000000 nodes");
    EXPECT_EQ(document.getRootTag(), "a");

    // An entity is never expanded or fetched.
    const char* const entities = "<!DOCTYPE a [<!ENTITY x 'lol'><!ENTITY y '&x;&x;'>]><a>&y;</a>";
    EXPECT_EQ(parseXml(entities).getRootElement().getValue(), "&y;");
}

TEST(Xml, NamesThePlaceOfEachFault) {
    EXPECT_ERROR(parseXml("<a>\r\n<b>\r\n</c></a>"), "line 3", "well-formed");
    EXPECT_ERROR(parseXml("<a>\n<b x='1' x='2'/></a>"), "line 2", "x is given twice");
    EXPECT_ERROR(parseXml(std::string("<a/>\0<b/>", 9)), "zero byte");
    EXPECT_ERROR(parseXml(" "), "no XML element");
    EXPECT_ERROR(Xml::Document("absent.xml"), "absent.xml");
    const Xml::Document document = parseXml("<a><b/><b n='1,5'><c>1 2</c></b></a>");
    const Xml::Element second = document.getRootElement().getAllElements("b")[1];
    EXPECT_ERROR(second.getRequiredAttributeValueAs<Real>("n"), "/a/b[2]/@n", "1,5");
    EXPECT_ERROR(second.getRequiredElementValueAs<Vec3>("c"), "/a/b[2]/c", "1 2");
    EXPECT_ERROR(second.getRequiredElement("d"), "/a/b[2]", "<d>");
    EXPECT_ERROR(second.getValue(), "no value");
    EXPECT_ERROR(second.getOptionalElement("d").getValue(), "isValid");
    EXPECT_ERROR(Xml::Element("two words"), "two words");
    EXPECT_ERROR(Xml::Text::getAs(second), "ElementNode", "TextNode");
}

TEST(Xml, HandlesFollowTheirNodesBetweenDocuments) {
    Xml::Document first = parseXml("<!-- top --><a/>text<b k='v'>2.5</b>"), second;
    EXPECT_EQ(first.getRootTag(), "_Root");
    EXPECT_EQ(first.node_begin()->getNodeType(), Xml::CommentNode);
    const Xml::Document copy = first;

    Xml::Element root = first.getRootElement(), moved = root.getRequiredElement("b");
    EXPECT_ERROR(second.getRootElement().appendNode(moved), "in a tree already");
    second.getRootElement().appendNode(root.removeNode(root.element_begin("b")));
    moved.setValueAs(Vec2(1, 2));
    moved.eraseAttribute("k");
    root.insertNodeBefore(root.node_begin(Xml::TextNode), Xml::Comment("c"));
    EXPECT_ERROR(first.eraseTopLevelNode(first.node_begin(Xml::ElementNode)), "one element");

    const auto compact = [](const Xml::Document& document) {
        String text;
        document.getRootElement().writeToString(text, true);
        return text;
    };
    EXPECT_EQ(compact(first), "<_Root><a/><!--c-->text</_Root>");
    EXPECT_EQ(compact(second), "<_Root><b>~[1,2]</b></_Root>");
    EXPECT_EQ(compact(copy), "<_Root><a/>text<b k=\"v\">2.5</b></_Root>");
    second.clear();
    EXPECT_EQ(moved.getValueAs<Vec2>(), Vec2(1, 2));
}

TEST(Xml, RandomTreesSurviveAFile) {
    const ScratchFolder folder;
    for (int seed = 1; seed <= 20; ++seed) {
        Draw draw(seed);
        const auto word = [&] {
            String text("w");
            for (int i = draw.below(6); i > 0; --i)
                text += std::array{"<", ">", "&", "\"", "'", "]]>", "é", "&amp;"}[draw.below(8)];
            return text;
        };
        Xml::Document written;
        std::vector<Xml::Element> branches{written.getRootElement()};
        for (int i = 0; i < 30; ++i) {
            const bool isLeaf = draw.below(2) == 0;
            Xml::Element element("e" + String(draw.below(3)), isLeaf ? word() : String());
            element.setAttributeValue("a", word() + "\n\t ");
            branches[draw.below(static_cast<int>(branches.size()))].appendNode(element);
            if (!isLeaf) branches.push_back(element);
        }
        written.writeToFile(folder / "tree.xml");
        EXPECT_EQ(String(Xml::Document(folder / "tree.xml")), String(written));
    }
}

} // namespace carom::test
