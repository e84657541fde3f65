<View className="arguendo">
  <Style>common.css</Style>
  <View className="card first">
    <Header value="A"/>
    <Text name="first" value="$first"/>
  </View>
  <View className="card second">
    <Header value="B"/>
    <Text name="second" value="$second"/>
  </View>
  <Header value="Which claim is more specific?"/>
  <Choices name="specificity" toName="first" choice="single-radio" showInline="true" required="true"
           requiredMessage="Choose A (1), B (2) or Equally specific (3).">
    <Choice value="A" hotkey="1"/>
    <Choice value="B" hotkey="2"/>
    <Choice value="Equally specific" hotkey="3"/>
  </Choices>
</View>
