<View className="arguendo">
  <Style>common.css</Style>
  <Labels name="unit" toName="text">
    <Label value="Premise" background="#3b82f6" hotkey="p"/>
    <Label value="Conclusion" background="#f59e0b" hotkey="c" maxUsages="1"/>
  </Labels>
  <View className="card prose">
    <Text name="text" value="$text" granularity="word"/>
  </View>
  <Header value="If the premises are true, are they enough for the conclusion?"/>
  <Choices name="verdict" toName="text" choice="single-radio" showInline="true" required="true"
           requiredMessage="Choose Sufficient (s), Insufficient (i) or Not an argument (n).">
    <Choice value="Sufficient" hotkey="s"/>
    <Choice value="Insufficient" hotkey="i"/>
    <Choice value="Not an argument" hotkey="n"/>
  </Choices>
  <Header value="Objection"/>
  <TextArea name="objection" toName="text" editable="true" rows="2" maxSubmissions="1"
            showSubmitButton="false"
            placeholder="A case in which the premises hold and the conclusion fails"/>
</View>
