<View className="arguendo">
  <Style>common.css</Style>
  <View className="path">
    <Header value="Path from the thesis"/>
    <Text name="path" value="$path"/>
  </View>
  <View className="card ancestor">
    <Header value="Ancestor"/>
    <Text name="ancestor" value="$ancestor"/>
  </View>
  <View className="path between">
    <Text name="between" value="$between"/>
  </View>
  <View className="card claim">
    <Header value="Claim"/>
    <Text name="claim" value="$claim"/>
  </View>
  <Header value="Does the claim support or oppose its ancestor?"/>
  <Choices name="stance" toName="claim" choice="single-radio" showInline="true" required="true"
           requiredMessage="Choose Supports (1), Opposes (2) or Neither (3).">
    <Choice value="Supports" hotkey="1"/>
    <Choice value="Opposes" hotkey="2"/>
    <Choice value="Neither" hotkey="3"/>
  </Choices>
  <Header value="Which is more specific?"/>
  <Choices name="specificity" toName="claim" choice="single-radio" showInline="true" required="true"
           requiredMessage="Choose Claim (4), Ancestor (5) or Equally specific (6).">
    <Choice value="Claim" hotkey="4"/>
    <Choice value="Ancestor" hotkey="5"/>
    <Choice value="Equally specific" hotkey="6"/>
  </Choices>
</View>
