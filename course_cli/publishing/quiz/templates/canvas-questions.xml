<?xml version="1.0" encoding="UTF-8"?>
{% macro material(markup) %}<material><mattext texttype="text/html">{{ markup }}</mattext></material>{% endmacro %}
{% macro field(label, entry) %}<qtimetadatafield><fieldlabel>{{ label }}</fieldlabel><fieldentry>{{ entry }}</fieldentry></qtimetadatafield>{% endmacro %}
<questestinterop xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2">
<assessment ident="{{ name }}" title="{{ exam.title }}">
<section ident="root_section">
{% for cases in exam.cases %}
{% set number = loop.index %}
<section ident="{{ name }}_{{ number }}" title="{{ cases[0].maker }}">
  <selection_ordering><selection>
    <selection_number>1</selection_number>
    <selection_extension><points_per_item>{{ exam.points }}</points_per_item></selection_extension>
  </selection></selection_ordering>
{% for question in cases %}
{% set item = "%s_%d_%d" % (name, number, loop.index) %}
  <item ident="{{ item }}" title="Question {{ number }}, version {{ loop.index }}">
    <itemmetadata><qtimetadata>
      {{ field("question_type", "multiple_choice_question") }}
      {{ field("points_possible", exam.points) }}
    </qtimetadata></itemmetadata>
    <presentation>
      {{ material(asked(question, "%24IMS-CC-FILEBASE%24/images/" ~ item ~ ".png")) }}
      <response_lid ident="response1" rcardinality="Single"><render_choice>
{% for option in question.options %}
        <response_label ident="{{ 1000 + loop.index }}">{{ material(inline(option.text)) }}</response_label>
{% endfor %}
      </render_choice></response_lid>
    </presentation>
    <resprocessing>
      <outcomes><decvar varname="SCORE" vartype="Decimal" minvalue="0" maxvalue="100"/></outcomes>
      <respcondition continue="Yes">
        <conditionvar><other/></conditionvar>
        <displayfeedback feedbacktype="Response" linkrefid="general_fb"/>
      </respcondition>
{% for option in question.options %}
{% if option.why_wrong %}
      <respcondition continue="Yes">
        <conditionvar><varequal respident="response1">{{ 1000 + loop.index }}</varequal></conditionvar>
        <displayfeedback feedbacktype="Response" linkrefid="{{ 1000 + loop.index }}_fb"/>
      </respcondition>
{% endif %}
{% endfor %}
      <respcondition continue="No">
        <conditionvar><varequal respident="response1">{{ 1001 + question.right }}</varequal></conditionvar>
        <setvar action="Set" varname="SCORE">100</setvar>
      </respcondition>
    </resprocessing>
    <itemfeedback ident="general_fb"><flow_mat>{{ material(block(question.worked)) }}</flow_mat></itemfeedback>
{% for option in question.options %}
{% if option.why_wrong %}
    <itemfeedback ident="{{ 1000 + loop.index }}_fb"><flow_mat>{{ material(block(option.why_wrong)) }}</flow_mat></itemfeedback>
{% endif %}
{% endfor %}
  </item>
{% endfor %}
</section>
{% endfor %}
</section>
</assessment>
</questestinterop>
